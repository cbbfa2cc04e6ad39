// annotate_command.cpp: `proflens annotate`.
#include <filesystem>

#include "cli/command.h"
#include "support/error.h"
#include "writers/annotate_report.h"

namespace proflens::cli {
namespace {

class AnnotateCommand : public Command {
 public:
  void declare(const Arguments& arguments) override {
    arguments.option("FILE", words_, "", "The profile, as for `report`, and then the FUNCTION",
                     Arguments::Need::required);
    arguments.option("--source-dir", annotate_.sources.folders, "DIR",
                     "A folder to look for sources in; may be repeated");
    arguments.option("--source-map", maps_, "OLD=NEW", "Sources recorded under OLD are now under NEW; may be repeated");
    arguments.option("--context", context_, "N", "Lines to show around those with cost (default: 3)");
    declare_format(arguments, report_.format);
    options_.declare(arguments);
    arguments.footer("Example:\n  proflens annotate perf.data parse_line --source-dir src");
  }

  int run() override {
    if (words_.size() < 2) throw Error("give a profile and a function: proflens annotate FILE FUNCTION");
    annotate_.function = words_.back();
    words_.pop_back();
    annotate_.context = context_.value_or(annotate_.context);
    set_source_paths();
    options_.load.keep_line_costs = true;
    const Profile& profile = read_with_progress(options_, words_);
    report_.metric = find_metric(profile, options_.event);
    std::vector<Finding> findings;
    print([&](Output& out) { findings = write_annotated_source(profile, report_, annotate_, out); });
    print_findings_in_brief(findings);
    return exit_success;
  }

 private:
  void set_source_paths() {
    SourcePaths& paths = annotate_.sources;
    paths.sysroot = options_.load.search.sysroot;
    for (const std::string& map : maps_) paths.add_map(map);
    for (const std::string& folder : paths.folders) {
      std::error_code absent;
      if (!std::filesystem::is_directory(folder, absent)) throw file_error(folder, "no such folder");
    }
  }

  std::vector<std::string> words_;
  std::vector<std::string> maps_;
  std::optional<std::size_t> context_;
  ProfileOptions options_;
  ReportOptions report_;
  AnnotateOptions annotate_;
};

}  // namespace

std::unique_ptr<Command> annotate_command() { return std::make_unique<AnnotateCommand>(); }

}  // namespace proflens::cli
