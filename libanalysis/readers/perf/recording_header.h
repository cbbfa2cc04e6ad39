// recording_header.h: all that a perf.data says besides its timed records: events, machine and build-ids.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "binary/architecture.h"
#include "binary/symbol_table.h"
#include "model/cost.h"
#include "readers/perf/event_attr.h"

namespace proflens::perf {

struct Event {
  EventAttr attr;
  MetricId metric;
  // Empty if the file has none.
  std::string name;
};

// Symbols that simpleperf stores in the file, for a binary that stays on the device.
struct EmbeddedSymbols {
  std::shared_ptr<const SymbolTable> symbols;
  // A file offset plus this is an address among them.
  std::uint64_t bias = 0;
};

struct ClockConversion {
  std::uint64_t shift = 0;
  std::uint64_t multiplier = 0;
  std::uint64_t zero = 0;
};

// In a piped recording these arrive as records, so they can grow while it is read.
class RecordingHeader {
 public:
  std::string file;
  std::endian byte_order = std::endian::little;
  bool is_piped = false;
  // Of a file that is not piped.
  std::uint64_t data_offset = 0;
  std::uint64_t data_size = 0;
  // Why the part after the records is missing; empty if it is there.
  std::string unfinished;

  // A deque, because samples in flight point at their event.
  std::deque<Event> events;
  std::map<std::uint64_t, std::string> tracepoint_names;
  std::map<std::string, std::string, std::less<>> build_ids;
  std::map<std::string, EmbeddedSymbols, std::less<>> embedded_symbols;
  std::string host;
  std::string kernel_release;
  std::string recorder_version;
  std::string machine;
  std::string processor;
  std::vector<std::string> command_line;
  ClockConversion clock;
  bool is_directory = false;
  bool is_simpleperf = false;
  std::uint64_t unknown_sections = 0;

  [[nodiscard]] static bool has_magic(Bytes head);
  // Reads the first 16 bytes, which tell the byte order and whether the file is piped.
  RecordingHeader(std::string file, Bytes head);
  // For a file that is not piped.
  void read_sections(Bytes whole_file);

  void add_event(const EventAttr& attr, ByteCursor ids);
  void add_id(std::uint64_t id, std::uint64_t event_index);
  // Null for an id that no event has.
  [[nodiscard]] Event* event_with_id(std::uint64_t id);

  [[nodiscard]] std::string name_of(const Event& event) const;
  [[nodiscard]] Architecture architecture() const;
  [[nodiscard]] std::string_view build_id_of(std::string_view path) const;
  // The profiled command if perf started one, or else perf's own.
  [[nodiscard]] std::string command() const;

 private:
  void read_features(const ByteCursor& whole, Bytes bitmap);

  std::unordered_map<std::uint64_t, Event*> events_by_id_;
};

}  // namespace proflens::perf
