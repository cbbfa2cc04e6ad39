// convert_command.cpp: `proflens convert`.
#include "cli/command.h"
#include "writers/export_formats.h"

namespace proflens::cli {
namespace {

class ConvertCommand : public Command {
 public:
  void declare(const Arguments& arguments) override {
    declare_files(arguments, files_);
    arguments.option("-o,--output", output_, "OUT", "The file to write, or - for standard output",
                     Arguments::Need::required);
    std::vector<std::string> formats;
    for (const ExportFormat& format : export_formats()) formats.emplace_back(format.name);
    arguments.choice("--to", format_, formats, "The format (default: by the extension of OUT, else callgrind)");
    arguments.flag("--keep-cycles", write_.keep_cycles, "For callgrind: write the plain call graph, cycles and all");
    options_.declare(arguments);
  }

  int run() override {
    const ExportFormat& format = format_.empty() ? export_format_for(output_) : export_format_named(format_);
    format.trim(options_.load);
    Profile& profile = read_with_progress(options_, files_);
    refuse_to_overwrite(output_, files_, options_.load.search, profile);
    if (!options_.event.empty()) {
      const MetricId chosen = find_metric(profile, options_.event);
      profile = only_metric(std::move(profile), chosen);
    }
    write_.metric = find_metric(profile, {});
    write_.jobs = options_.load.jobs;
    export_profile(profile, format, write_, output_);
    print_findings_in_brief(findings_of_all_events(profile));
    return exit_success;
  }

 private:
  std::vector<std::string> files_;
  ProfileOptions options_;
  std::string output_;
  std::string format_;
  WriteOptions write_;
};

}  // namespace

std::unique_ptr<Command> convert_command() { return std::make_unique<ConvertCommand>(); }

}  // namespace proflens::cli
