// report_parts.h: the heading and the columns that the reports on one event share.
#pragma once

#include "analysis/function_costs.h"
#include "writers/table.h"

namespace proflens {

struct ReportOptions {
  MetricId metric = MetricId(0);
  ReportFormat format = ReportFormat::text;
  // The most rows to write.
  std::size_t top = SIZE_MAX;
};

class Report {
 public:
  Report(const Profile& profile, const ReportOptions& options, Output& out)
      : profile(profile), options(options), metric(profile.metrics[options.metric]), out(out) {}

  [[nodiscard]] bool is_json() const { return options.format == ReportFormat::json; }
  [[nodiscard]] bool is_text() const { return options.format == ReportFormat::text; }

  // The heading of a text, or the opening members of a JSON object.
  void begin(bool estimated, Cost walk_error = 0) const;
  // Closes a JSON object, with the findings.
  void end() const;

  // A table of these costs, then of calls if `with_calls`, then of a function.
  [[nodiscard]] Table table(std::initializer_list<std::string_view> costs, bool with_calls) const;
  void add_cost(Table& table, Cost cost) const;
  void add_calls(Table& table, std::uint64_t calls) const;
  void add_function(Table& table, FunctionId function, std::string_view prefix = {},
                    std::string_view suffix = {}) const;

  // An object with the function's name and costs, still open for more members.
  void open_json_function(FunctionId function, const FunctionCosts& costs) const;

  const Profile& profile;
  const ReportOptions& options;
  const Metric& metric;
  Output& out;
};

}  // namespace proflens
