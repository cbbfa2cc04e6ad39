// diff_report.cpp: a comparison for people to read, as text or as Markdown.
#include "writers/diff_report.h"

#include <algorithm>
#include <map>

#include "support/escape.h"
#include "support/text.h"
#include "writers/findings_writer.h"
#include "writers/table.h"

namespace proflens {
namespace {

constexpr auto text_column = Table::Kind::text;
constexpr std::size_t usual_rows = 20;

struct Section {
  std::string title;
  std::vector<Table::Column> columns;
  std::vector<std::vector<std::string>> rows;
  // Rows that did not fit.
  std::size_t more = 0;
};

class Sections {
 public:
  Sections(const Diff& diff, std::optional<std::size_t> top) : diff_(diff), top_(top) {}

  [[nodiscard]] std::vector<Section> all() const {
    std::vector<Section> sections{self_costs(), inclusive_costs(), call_counts(), paths()};
    std::erase_if(sections, [](const Section& section) { return section.rows.empty(); });
    return sections;
  }

 private:
  [[nodiscard]] std::size_t most_rows() const { return top_.value_or(usual_rows); }

  [[nodiscard]] std::vector<Table::Column> change_columns() const {
    std::vector<Table::Column> columns{{"before"}, {"after"}, {"change"}, {"percent"}, {"interval"}, {"verdict"}};
    if (!has_intervals()) columns.erase(columns.end() - 2);
    return columns;
  }
  [[nodiscard]] bool has_intervals() const {
    return !diff_.exact || diff_.before.sources.size() + diff_.after.sources.size() > 2;
  }

  [[nodiscard]] std::vector<std::string> cells_of(const Change& change, Presence presence) const {
    std::vector<std::string> cells{readable_cost(change.before, diff_), readable_cost(change.after, diff_),
                                   readable_difference(change.difference(), diff_),
                                   readable_relative(change, presence)};
    if (has_intervals())
      cells.push_back(readable_difference(change.low, diff_) + " to " + readable_difference(change.high, diff_));
    cells.emplace_back(name_of(change.verdict));
    return cells;
  }

  template <class MakeCells>
  [[nodiscard]] Section section_of(std::string title, std::vector<Table::Column> columns,
                                   std::span<const FunctionId> functions, MakeCells cells) const {
    const Profile& names = diff_.profile;
    const std::span<const FunctionId> listed = functions.first(std::min(functions.size(), most_rows()));
    Section section{std::move(title), std::move(columns), {}, functions.size() - listed.size()};
    if (names.modules.size() > 1) section.columns.push_back({"object", text_column});
    section.columns.push_back({"function", text_column});

    std::map<std::pair<std::string_view, ModuleId>, int> namesakes;
    for (const FunctionId id : listed) namesakes[{names.functions[id].name, names.functions[id].module}] = 0;
    for (const Function& function : names.functions) {
      if (const auto found = namesakes.find({function.name, function.module}); found != namesakes.end())
        ++found->second;
    }
    for (const FunctionId id : listed) {
      const Function& function = names.functions[id];
      std::vector<std::string>& row = section.rows.emplace_back(cells(diff_.functions[id]));
      if (names.modules.size() > 1) row.emplace_back(base_name(names.module_path(function.module)));
      std::string& name = row.emplace_back(function.name);
      if (namesakes[{function.name, function.module}] > 1 && function.file)
        name += fmt::format(" ({})", names.file_name(function.file));
      if (diff_.functions[id].inlining_changed) name += " (inlining changed)";
    }
    return section;
  }

  template <class Wanted>
  [[nodiscard]] std::vector<FunctionId> functions_where(Wanted wanted) const {
    std::vector<FunctionId> functions;
    std::ranges::copy_if(diff_.ranking, std::back_inserter(functions),
                         [&](FunctionId id) { return wanted(diff_.functions[id]); });
    return functions;
  }

  // The real changes, and then enough of the largest others to show what noise looks like.
  [[nodiscard]] Section self_costs() const {
    std::vector<FunctionId> functions =
        functions_where([](auto& function) { return function.self.verdict != Verdict::noise; });
    std::vector<FunctionId> others = functions_where(
        [](auto& function) { return function.self.verdict == Verdict::noise && function.self.difference() != 0; });
    std::ranges::stable_sort(others, std::greater(),
                             [&](FunctionId id) { return std::abs(diff_.functions[id].self.difference()); });
    for (const FunctionId id : others) {
      if (functions.size() < top_.value_or(usual_rows / 2)) functions.push_back(id);
    }
    return section_of("Self cost", change_columns(), functions,
                      [&](const FunctionChange& function) { return cells_of(function.self, function.presence); });
  }

  [[nodiscard]] Section inclusive_costs() const {
    std::vector<FunctionId> functions = functions_where([](const FunctionChange& function) {
      const bool repeats_self =
          function.inclusive.before == function.self.before && function.inclusive.after == function.self.after;
      return function.inclusive.verdict != Verdict::noise && !repeats_self;
    });
    std::ranges::stable_sort(functions, std::greater(),
                             [&](FunctionId id) { return std::abs(diff_.functions[id].inclusive.difference()); });
    return section_of(diff_.inclusive_estimated ? "Inclusive cost, estimated from arcs" : "Inclusive cost",
                      change_columns(), functions,
                      [&](const FunctionChange& function) { return cells_of(function.inclusive, function.presence); });
  }

  [[nodiscard]] Section call_counts() const {
    const auto size_of = [](const CallCounts& calls) {
      return std::max(calls.before, calls.after) - std::min(calls.before, calls.after);
    };
    std::vector<FunctionId> functions = functions_where([&](auto& function) { return size_of(function.calls) > 0; });
    std::ranges::stable_sort(functions, std::greater(),
                             [&](FunctionId id) { return size_of(diff_.functions[id].calls); });
    return section_of("Calls", {{"before"}, {"after"}, {"change"}}, functions, [&](const FunctionChange& function) {
      const CallCounts& calls = function.calls;
      return std::vector{readable_count(calls.before), readable_count(calls.after),
                         (calls.after > calls.before ? "+" : "-") + readable_count(size_of(calls))};
    });
  }

  [[nodiscard]] Section paths() const {
    constexpr std::size_t usual_paths = 5;
    constexpr std::size_t most_frames = 6;
    Section section{
        diff_.tree.estimated ? "Paths that explain the changes, estimated from arcs" : "Paths that explain the changes",
        {{"before"}, {"after"}, {"change"}, {"percent"}, {"path", text_column}}};
    for (const CallNodeId id : diff_.explaining_paths) {
      const std::vector<FunctionId> path = path_to(diff_.tree, id);
      if (path.size() == 1 || section.rows.size() == top_.value_or(usual_paths)) continue;
      std::string frames = path.size() > most_frames ? "..." : "";
      for (const FunctionId function : std::span(path).last(std::min(path.size(), most_frames))) {
        frames += (frames.empty() ? "" : " > ") + diff_.profile.functions[function].name;
      }
      std::vector<std::string>& row =
          section.rows.emplace_back(cells_of(diff_.tree.nodes[id].self, diff_.tree.nodes[id].presence));
      row.resize(section.columns.size());
      row.back() = std::move(frames);
    }
    return section;
  }

  const Diff& diff_;
  std::optional<std::size_t> top_;
};

std::string describe(const DiffSide& side) {
  if (side.sources.size() == 1) return side.sources.front();
  return fmt::format("{} ... {} (means of {} runs)", side.sources.front(), side.sources.back(), side.sources.size());
}

std::string describe_event(const Diff& diff) {
  const std::string events =
      diff.before.event + (diff.before.event == diff.after.event ? "" : " against " + diff.after.event);
  return events + (diff.normalized ? ", as shares of each run's total" : "");
}

std::string describe_total(const Diff& diff) {
  const Change& total = diff.total;
  std::string text = fmt::format("{} -> {}, {}", readable_cost(total.before, diff), readable_cost(total.after, diff),
                                 readable_difference(total.difference(), diff));
  if (total.relative()) text += fmt::format(" ({})", readable_relative(total));
  if (total.low != total.high) {
    text += fmt::format(", 99% interval {} to {}", readable_difference(total.low, diff),
                        readable_difference(total.high, diff));
  }
  return text;
}

std::string count_verdicts(const Diff& diff) {
  std::size_t worse = 0;
  std::size_t better = 0;
  for (const FunctionChange& function : diff.functions) {
    const Verdict verdict =
        function.self.verdict == Verdict::noise ? function.inclusive.verdict : function.self.verdict;
    worse += verdict == Verdict::worse ? 1 : 0;
    better += verdict == Verdict::better ? 1 : 0;
  }
  if (worse + better == 0) return "No function changed by more than noise.";
  return fmt::format("Functions: {} worse, {} better, {} within noise.", readable_count(worse), readable_count(better),
                     readable_count(diff.functions.size() - worse - better));
}

// A code span, in which nothing is markup, a link or a mention. Only a table's bar still needs its escape.
std::string markdown_code(std::string_view raw) {
  std::string text;
  std::size_t ticks = 0;
  std::size_t most_ticks = 0;
  for (const char character : printable(raw)) {
    ticks = character == '`' ? ticks + 1 : 0;
    most_ticks = std::max(most_ticks, ticks);
    // A backslash of the name's own must not cancel that escape.
    if (character == '|') text += text.ends_with('\\') ? " \\" : "\\";
    text += character;
  }
  const std::string fence(most_ticks + 1, '`');
  const std::string_view gap = most_ticks > 0 ? " " : "";
  return text.empty() ? text : fmt::format("{0}{1}{2}{1}{0}", fence, gap, text);
}

void write_markdown_table(const Section& section, Output& out) {
  for (const Table::Column& column : section.columns) out << "| " << column.title << ' ';
  out << "|\n";
  for (const Table::Column& column : section.columns) out << (column.kind == text_column ? "|---" : "|--:");
  out << "|\n";
  for (const std::vector<std::string>& row : section.rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string& cell = row[column];
      const bool is_name = section.columns[column].kind == text_column;
      out << "| " << (is_name ? markdown_code(cell) : cell == name_of(Verdict::worse) ? "**worse**" : cell) << ' ';
    }
    out << "|\n";
  }
}

}  // namespace

void write_diff_findings(const Diff& diff, Output& out) {
  for (const Finding& finding : diff.findings) write_findings_in_brief({&finding, 1}, out);
}

void write_diff_text(const Diff& diff, std::optional<std::size_t> top, Output& out) {
  out << "Before: " << printable(describe(diff.before)) << "\nAfter:  " << printable(describe(diff.after))
      << "\nEvent:  " << printable(describe_event(diff)) << '\n';
  if (!diff.normalized) out << "Total:  " << describe_total(diff) << ": " << name_of(diff.total.verdict) << '\n';
  out << count_verdicts(diff) << '\n';
  for (const Section& section : Sections(diff, top).all()) {
    out << '\n' << section.title << '\n';
    Table table(ReportFormat::text, section.columns);
    for (const std::vector<std::string>& row : section.rows) {
      for (const std::string& cell : row) table << cell;
    }
    table.write(out);
    if (section.more > 0) out << "... and " << readable_count(section.more) << " more; see --top\n";
  }
}

void write_diff_markdown(const Diff& diff, std::optional<std::size_t> top, Output& out) {
  out << "### Profile comparison\n\n- Before: " << markdown_code(describe(diff.before))
      << "\n- After: " << markdown_code(describe(diff.after)) << "\n- Event: " << markdown_code(describe_event(diff))
      << '\n';
  if (!diff.normalized) out << "- Total: " << describe_total(diff) << ": **" << name_of(diff.total.verdict) << "**\n";
  out << "- " << count_verdicts(diff) << '\n';
  if (!diff.findings.empty()) {
    // Each line starts with a word of ours, so none can close the fence.
    out << "\n```text\n";
    write_diff_findings(diff, out);
    out << "```\n";
  }
  for (const Section& section : Sections(diff, top).all()) {
    out << "\n#### " << section.title << "\n\n";
    write_markdown_table(section, out);
    if (section.more > 0) out << "\n... and " << readable_count(section.more) << " more\n";
  }
}

}  // namespace proflens
