#include "writers/annotate_report.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "analysis/diff/stable_names.h"
#include "analysis/function_search.h"
#include "analysis/line_costs.h"
#include "writers/json_parts.h"

namespace proflens {
namespace {

constexpr auto text_column = Table::Kind::text;

std::vector<FunctionId> with_clones(const Profile& profile, std::vector<FunctionId> functions) {
  std::set<std::pair<std::string, ModuleId>> stable;
  for (const FunctionId id : functions) {
    stable.emplace(stable_function_name(profile.functions[id].name), profile.functions[id].module);
  }
  const std::size_t named = functions.size();
  for (const FunctionId id : profile.functions.ids()) {
    const Function& function = profile.functions[id];
    if (stable.contains({stable_function_name(function.name), function.module}) &&
        !std::binary_search(functions.begin(), functions.begin() + named, id)) {
      functions.push_back(id);
    }
  }
  return functions;
}

bool is_newer(const std::string& path, const std::string& than) {
  std::error_code unknown;
  const auto other = std::filesystem::last_write_time(than, unknown);
  return !unknown && std::filesystem::last_write_time(path, unknown) > other && !unknown;
}

class Annotator {
 public:
  Annotator(const Report& report, const AnnotateOptions& annotate)
      : report_(report),
        profile_(report.profile),
        out_(report.out),
        context_(std::min<std::size_t>(annotate.context, UINT32_MAX)),
        functions_(with_clones(profile_, functions_named(profile_, annotate.function))),
        costs_(line_costs(profile_, report.options.metric, functions_)),
        findings_(findings_for(profile_, report.options.metric)) {
    for (const LineCost& line : costs_.lines) {
      if (line.file && line.line > 0 && !sources_.contains(line.file)) add_source(line.file, annotate.sources);
    }
    if (sources_.empty() && !costs_.lines.empty()) {
      findings_.push_back({.code = "no-lines",
                           .severity = Severity::warning,
                           .message = "The profile has no source lines for this function.",
                           .fix = "Build it with -g, or name its debug file's folder with --debug-dir."});
    }
  }

  std::vector<Finding> write() {
    report_.begin(costs_.estimated);
    if (report_.is_json()) {
      write_json();
    } else if (report_.is_text()) {
      write_text();
    } else {
      write_csv();
    }
    return findings_;
  }

 private:
  void add_source(FileId file, const SourcePaths& paths) {
    const std::optional<SourceFile>& source = sources_[file] = find_source(profile_.files[file], paths);
    if (!source) {
      findings_.push_back({.code = "missing-source",
                           .severity = Severity::warning,
                           .message = fmt::format("{} was not found.", profile_.files[file]),
                           .fix = "Say where it is with --source-dir DIR or --source-map OLD=NEW."});
    } else if (is_newer(source->path, profile_.description.source)) {
      findings_.push_back(
          {.code = "newer-source",
           .message = fmt::format("{} is newer than the profile, so its lines may have moved.", source->path)});
    }
  }

  [[nodiscard]] const SourceFile* source_of(FileId file) const {
    const auto found = sources_.find(file);
    return found != sources_.end() && found->second ? &*found->second : nullptr;
  }
  [[nodiscard]] const std::string* text_of(FileId file, std::size_t line) const {
    const SourceFile* source = source_of(file);
    return source && line > 0 && line <= source->lines.size() ? &source->lines[line - 1] : nullptr;
  }
  [[nodiscard]] std::string plain(Cost cost) const { return plain_cost(cost, report_.metric); }

  void write_json() const {
    out_ << "\"functions\": ";
    write_json_array(out_, functions_, [&](FunctionId function) {
      out_ << '{';
      write_json_function(out_, profile_, function);
      out_ << '}';
    });
    out_ << ",\n \"cost\": {\"self\": " << plain(costs_.self) << ", \"inclusive\": " << plain(costs_.inclusive)
         << "},\n \"lines\": ";
    write_json_array(out_, costs_.lines, [&](const LineCost& line) {
      const std::string* text = text_of(line.file, line.line);
      out_ << "{\"file\": " << json_string(profile_.file_name(line.file)) << ", \"line\": " << line.line
           << ", \"self\": " << plain(line.self) << ", \"inclusive\": " << plain(line.inclusive)
           << ", \"source\": " << (text ? json_string(*text) : "null") << ", \"callees\": ";
      write_json_array(out_, line.calls, [&](const LineCall& call) {
        out_ << '{';
        write_json_function(out_, profile_, call.callee);
        out_ << ", \"cost\": " << plain(call.cost)
             << ", \"calls\": " << (costs_.has_calls ? std::to_string(call.calls) : "null")
             << ", \"inlined\": " << (call.inlined ? "true}" : "false}");
      });
      out_ << '}';
    });
    out_ << ",\n \"findings\": ";
    write_json_findings(out_, findings_);
    out_ << "}\n";
  }

  void write_csv() const {
    Table table(ReportFormat::csv, {{"file", text_column}, {"line"}, {"self"}, {"inclusive"}, {"source", text_column}});
    for (const LineCost& line : costs_.lines) {
      const std::string* text = text_of(line.file, line.line);
      table << profile_.file_name(line.file) << std::to_string(line.line) << plain(line.self) << plain(line.inclusive)
            << (text ? *text : "");
    }
    table.write(out_);
  }

  void write_text() const {
    constexpr std::size_t most_names = 5;
    for (const FunctionId function : std::span(functions_).first(std::min(functions_.size(), most_names))) {
      out_ << printable(profile_.functions[function].name) << '\n';
    }
    if (functions_.size() > most_names) out_ << "and " << functions_.size() - most_names << " more\n";
    const Metric& metric = report_.metric;
    out_.print("self {} ({}), inclusive {} ({})\n", readable_cost(costs_.self, metric),
               readable_share(costs_.self, metric.total), readable_cost(costs_.inclusive, metric),
               readable_share(costs_.inclusive, metric.total));
    for (auto first = costs_.lines.begin(); first != costs_.lines.end();) {
      const auto last = std::find_if(first, costs_.lines.end(), [&](auto& line) { return line.file != first->file; });
      write_file({first, last});
      first = last;
    }
  }

  void add_cost(Table& table, Cost cost) const {
    table << (cost == 0 ? "" : readable_cost(cost, report_.metric))
          << (cost == 0 ? "" : readable_share(cost, report_.metric.total));
  }

  void add_line(Table& table, const LineCost& line) const {
    constexpr std::size_t most_callees = 5;
    const std::string* text = text_of(line.file, line.line);
    add_cost(table, line.self);
    add_cost(table, line.inclusive);
    table << (line.line > 0 ? std::to_string(line.line) : "?") << (text ? printable_source(*text) : "");
    for (const LineCall& call : std::span(line.calls).first(std::min(line.calls.size(), most_callees))) {
      std::string callee = "  -> " + profile_.functions[call.callee].name;
      if (call.inlined) callee += " (inlined)";
      if (call.calls > 0) callee += fmt::format(" ({} call{})", readable_count(call.calls), call.calls == 1 ? "" : "s");
      add_cost(table, 0);
      add_cost(table, call.cost);
      table << "" << callee;
    }
    if (line.calls.size() > most_callees)
      add_remark(table, "", fmt::format("  -> and {} more", line.calls.size() - most_callees));
  }

  void add_remark(Table& table, std::string_view line, std::string_view text) const {
    add_cost(table, 0);
    add_cost(table, 0);
    table << line << text;
  }

  void write_file(std::span<const LineCost> lines) const {
    const FileId file = lines.front().file;
    const SourceFile* source = source_of(file);
    out_ << '\n'
         << (source ? printable(source->path)
             : file ? printable(profile_.files[file])
                    : "No source file")
         << '\n';

    std::map<std::uint32_t, const LineCost*> costly;
    for (const LineCost& line : lines) costly[line.line] = &line;
    for (const FunctionId id : functions_) {
      const Function& function = profile_.functions[id];
      if (function.file == file && text_of(file, function.line)) costly.try_emplace(function.line);
    }
    Table table(ReportFormat::text, {{"self"}, {"share"}, {"inclusive"}, {"share"}, {"line"}, {"source", text_column}});
    std::size_t shown = 0;
    const auto add_context = [&](std::size_t first, std::size_t last) {
      for (std::size_t line = std::max(first, shown + 1); line <= last && text_of(file, line); shown = line++) {
        if (shown > 0 && line > shown + 1) add_remark(table, "...", "");
        add_line(table, {file, static_cast<std::uint32_t>(line)});
      }
    };
    for (const auto& [number, line] : costly) {
      if (shown > 0) add_context(shown + 1, std::min<std::size_t>(shown + context_, number - 1));
      if (number > 0 && line) add_context(number - std::min<std::size_t>(number, context_), number - 1);
      if (source && shown > 0 && number > shown + 1) add_remark(table, "...", "");
      add_line(table, line ? *line : LineCost{file, number});
      shown = number;
    }
    if (shown > 0) add_context(shown + 1, shown + context_);
    table.write(out_);
  }

  const Report& report_;
  const Profile& profile_;
  Output& out_;
  std::size_t context_;
  std::vector<FunctionId> functions_;
  LineCosts costs_;
  std::vector<Finding> findings_;
  std::map<FileId, std::optional<SourceFile>> sources_;
};

}  // namespace

std::vector<Finding> write_annotated_source(const Profile& profile, const ReportOptions& options,
                                            const AnnotateOptions& annotate, Output& out) {
  const Report report(profile, options, out);
  return Annotator(report, annotate).write();
}

}  // namespace proflens
