#include "writers/callgrind_writer.h"

#include <algorithm>

#include "analysis/closing_edges.h"
#include "analysis/entry_graph.h"
#include "readers/callgrind/proxies.h"
#include "support/error.h"
#include "support/escape.h"
#include "support/parallel.h"
#include "support/version.h"
#include "writers/callgrind_names.h"

namespace proflens {
namespace {

void refuse_negative_costs(const Profile& profile, const CostMatrix& costs) {
  for (std::size_t row = 0; row < costs.rows(); ++row) {
    for (const MetricId metric : profile.metrics.ids()) {
      if (costs.at(row, metric) >= 0) continue;
      throw file_error(profile.description.source,
                       fmt::format("event {} has negative costs, which the callgrind format cannot hold. "
                                   "Pick another with --event, or convert to a snapshot",
                                   profile.metrics[metric].name));
    }
  }
}

// The proxy that each call goes to, so that no cycle is left.
std::vector<Proxy> choose_proxies(const Profile& profile, const EntryGraph& graph) {
  std::vector<Proxy> proxies(graph.calls.size());
  std::vector<WeightedEdge> edges;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < graph.calls.size(); ++row) {
    const EntryGraph::Call& call = graph.calls[row];
    if (!call.site) continue;
    if (graph.has_real_counts && call.count == 0) {
      proxies[row] = Proxy::uncounted;
    } else if (call.reenters) {
      proxies[row] = Proxy::reentered;
    } else {
      double weight = 0;
      for (const MetricId metric : profile.metrics.ids()) {
        weight += static_cast<double>(graph.call_costs.at(row, metric)) /
                  static_cast<double>(std::max<Cost>(1, profile.metrics[metric].total));
      }
      edges.push_back({profile.locations[call.site].function, call.callee, weight});
      rows.push_back(row);
    }
  }
  const std::vector<bool> closes_cycle = break_cycles(profile.functions.size(), edges).closes_cycle;
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    if (closes_cycle[edge]) proxies[rows[edge]] = Proxy::cut;
  }
  return proxies;
}

class CallgrindWriter {
 public:
  CallgrindWriter(const Profile& profile, const WriteOptions& options, Output& out)
      : profile_(profile), has_proxies_(!options.keep_cycles), out_(out) {
    parallel_for(2, options.jobs, [&](std::size_t task) {
      if (task == 0) graph_ = has_proxies_ ? build_entry_graph(profile) : build_plain_graph(profile);
      if (task == 1) names_.emplace(profile, out);
    });
    parallel_for(2, options.jobs, [&](std::size_t task) {
      if (task == 0)
        proxies_ = has_proxies_ ? choose_proxies(profile, graph_) : std::vector<Proxy>(graph_.calls.size());
      if (task == 1) lines_ = lines_by_function();
    });
    refuse_negative_costs(profile, graph_.self_costs);
    refuse_negative_costs(profile, graph_.call_costs);
  }

  void write() {
    write_header();
    write_root();

    for (const FunctionId function : profile_.functions.ids()) write_function(function, lines_[function]);
    write_resumed_calls();
    write_totals("\ntotals:");
  }

 private:
  // A self cost or a call.
  struct Line {
    LocationId location;
    std::uint32_t row = 0;
    bool is_call = false;
  };

  void write_header() {
    out_ << "# callgrind format\nversion: 1\ncreator: proflens " << version() << '\n';
    if (!profile_.description.command.empty()) out_ << "cmd: " << printable(profile_.description.command) << '\n';
    if (has_proxies_) out_ << callgrind_proxy::has_proxies << '\n';
    if (!graph_.has_real_counts) out_ << callgrind_proxy::counts_are_placeholders << '\n';
    if (graph_.estimated) out_ << callgrind_proxy::costs_are_estimated << '\n';
    const std::vector<std::string> words = callgrind_event_words(profile_);
    for (const MetricId id : profile_.metrics.ids()) {
      const Metric& metric = profile_.metrics[id];
      std::string unit = printable(metric.unit.empty() ? "count" : metric.unit);
      std::ranges::replace(unit, ' ', '_');
      out_.print("{}{} {} {} {} {} {}\n", callgrind_proxy::event, words[id.index()], metric.decimals,
                 metric.exact ? "exact" : "sampled", metric.samples ? std::to_string(*metric.samples) : "-", unit,
                 printable(metric.name));
    }
    out_ << "positions: line\n";
    for (const MetricId id : profile_.metrics.ids()) {
      const Metric& metric = profile_.metrics[id];
      out_ << "event: " << words[id.index()] << " : " << printable(metric.name);
      if (metric.decimals > 0) out_ << " x 1e" << metric.decimals;
      if (metric.unit != "count") out_ << " (" << printable(metric.unit) << ')';
      out_ << '\n';
    }
    out_ << "events:";
    for (const std::string& word : words) out_ << ' ' << word;
    write_totals("\nsummary:");
  }

  void write_totals(std::string_view key) {
    out_ << key;
    for (const Metric& metric : profile_.metrics) out_ << ' ' << metric.total;
    out_ << '\n';
  }

  void write_root() {
    bool begun = false;
    for (std::size_t row = 0; row < graph_.calls.size(); ++row) {
      if (graph_.calls[row].site) continue;
      if (!std::exchange(begun, true)) begin_function({}, Proxy::none);
      write_call(graph_.calls[row].callee, Proxy::none, 1, 0, graph_.call_costs.row(row));
    }
  }

  Grouping<FunctionId, Line> lines_by_function() const {
    Grouping<FunctionId, Line> lines(profile_.functions.size(), [&](auto add) {
      const auto add_line = [&](const Line& line) { add(profile_.locations[line.location].function, line); };
      for (std::uint32_t row = 0; row < graph_.self_locations.size(); ++row)
        add_line({graph_.self_locations[row], row, false});
      for (std::uint32_t row = 0; row < graph_.calls.size(); ++row) {
        if (graph_.calls[row].site) add_line({graph_.calls[row].site, row, true});
      }
    });
    for (const FunctionId function : profile_.functions.ids()) {
      std::ranges::sort(lines[function], {}, [&](const Line& line) {
        const Location& location = profile_.locations[line.location];
        return std::tuple(file_of(location) != names_->file_of(function), location.file, location.line, line.is_call,
                          line.row);
      });
    }
    return lines;
  }

  [[nodiscard]] FileId file_of(const Location& location) const {
    return location.file ? location.file : names_->file_of(location.function);
  }

  void write_function(FunctionId function, std::span<const Line> lines) {
    if (lines.empty()) return;
    begin_function(function, Proxy::none);
    FileId current_file = names_->file_of(function);
    for (const Line& line : lines) {
      const Location& location = profile_.locations[line.location];
      if (file_of(location) != current_file) names_->file("fi", current_file = file_of(location));
      if (line.is_call) {
        const EntryGraph::Call& call = graph_.calls[line.row];
        write_call(call.callee, proxies_[line.row], call.count, location.line, graph_.call_costs.row(line.row));
      } else {
        write_costs(location.line, graph_.self_costs.row(line.row));
      }
    }
  }

  // Cost that went to a sink proxy reaches its function from a source proxy.
  void write_resumed_calls() {
    const Grouping<FunctionId, std::uint32_t> cut_rows(profile_.functions.size(), [&](auto add) {
      for (std::uint32_t row = 0; row < graph_.calls.size(); ++row) {
        if (proxies_[row] != Proxy::none && !graph_.calls[row].reenters) add(graph_.calls[row].callee, row);
      }
    });
    std::vector<Cost> costs;
    for (const FunctionId function : profile_.functions.ids()) {
      if (cut_rows[function].empty()) continue;
      costs.assign(profile_.metrics.size(), 0);
      std::uint64_t count = 0;
      for (const std::uint32_t row : cut_rows[function]) {
        std::ranges::transform(costs, graph_.call_costs.row(row), costs.begin(), std::plus());
        count += graph_.calls[row].count;
      }
      begin_function(function, Proxy::resumed);
      write_call(function, Proxy::none, count, 0, costs);
    }
  }

  void begin_function(FunctionId function, Proxy proxy) {
    out_ << '\n';
    names_->object("ob", function);
    names_->file("fl", names_->file_of(function));
    names_->function("fn", function, proxy);
  }

  void write_call(FunctionId callee, Proxy proxy, std::uint64_t count, std::uint32_t line,
                  std::span<const Cost> costs) {
    names_->object("cob", callee);
    names_->file("cfi", names_->file_of(callee));
    names_->function("cfn", callee, proxy);
    // After calls=0, callgrind_annotate takes the cost for the caller's own.
    out_ << "calls=" << std::max<std::uint64_t>(1, count) << ' ' << profile_.functions[callee].line << '\n';
    write_costs(line, costs);
  }

  void write_costs(std::uint32_t line, std::span<const Cost> costs) {
    out_ << line;
    for (const Cost cost : costs) out_ << ' ' << cost;
    out_ << '\n';
  }

  const Profile& profile_;
  bool has_proxies_;
  Output& out_;
  EntryGraph graph_;
  std::vector<Proxy> proxies_;
  std::optional<CallgrindNames> names_;
  Grouping<FunctionId, Line> lines_;
};

}  // namespace

void write_callgrind(const Profile& profile, const WriteOptions& options, Output& out) {
  CallgrindWriter(profile, options, out).write();
}

}  // namespace proflens
