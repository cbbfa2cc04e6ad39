// header.h: the "key: value" lines of a callgrind file, which say what its numbers mean.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/profile.h"
#include "readers/callgrind/function_names.h"

namespace proflens::callgrind {

enum class Producer { unknown, callgrind, cachegrind, xdebug, proflens };

// An event with no column: a weighted sum of others.
struct DerivedEvent {
  std::string name;
  std::vector<std::pair<Cost, std::string>> terms;
};

// What the lines so far have said. A file can have several parts, each with its own header.
class Header {
 public:
  // Returns false for a line of no known key. Throws an Error, without a place, for a bad value.
  bool read(std::string_view line);

  [[nodiscard]] Suffixes suffixes() const;
  // The events that have columns, by their MetricId.
  [[nodiscard]] IdVector<MetricId, Metric> metrics() const;
  [[nodiscard]] Description description() const;
  // The line with which this producer ends each part; empty if it has none.
  [[nodiscard]] std::string_view closing_key() const;
  [[nodiscard]] bool lacks_closing_line() const;

  Producer producer = Producer::unknown;
  bool has_proxies = false;
  bool counts_are_placeholders = false;
  bool costs_are_estimated = false;

  std::size_t parts = 0;
  // The layout of this part's cost lines.
  std::size_t positions = 1;
  // Not below `positions` if there are no line numbers.
  std::size_t line_position = 0;
  std::vector<MetricId> columns;

  std::map<std::string, MetricId, std::less<>> event_ids;
  std::vector<DerivedEvent> derived_events;

  // The sums of the `summary:` or `totals:` lines.
  struct Stated {
    IdVector<MetricId, Cost> costs;
    std::size_t parts = 0;
    std::size_t latest_part = 0;
  };
  Stated summary;
  Stated totals;

 private:
  void read_creator(std::string_view creator);
  void read_description(std::string_view line);
  void read_positions(std::string_view names);
  void read_events(std::string_view names);
  void read_event_definition(std::string_view definition);
  void read_stated(std::string_view costs, Stated& stated) const;

  std::string creator_;
  std::string command_;
  std::string pid_;
  std::map<std::string, Metric, std::less<>> described_events_;
};

}  // namespace proflens::callgrind
