// merge_command.cpp: `proflens merge`.
#include "analysis/merge.h"
#include "cli/command.h"
#include "cli/runs.h"
#include "writers/export_formats.h"

namespace proflens::cli {
namespace {

class MergeCommand : public Command {
 public:
  void declare(const Arguments& arguments) override {
    arguments.option("FILE", files_, "", "The profiles to add up. An executable counts as --binary",
                     Arguments::Need::required);
    arguments.option("-o,--output", output_, "OUT", "The file to write, or - for standard output",
                     Arguments::Need::required);
    std::vector<std::string> formats;
    for (const ExportFormat& format : export_formats()) formats.emplace_back(format.name);
    arguments.choice("--to", format_, formats, "The format (default: by the extension of OUT, else snapshot)");
    options_.declare(arguments);
  }

  int run() override {
    const ExportFormat& format =
        format_.empty() ? export_format_for(output_, "snapshot") : export_format_named(format_);
    format.trim(options_.load);
    // Runs share no clock, and without their timelines the sum stays small however many there are.
    options_.load.keep_timeline = false;
    const Profile profile = read_sum();
    export_profile(profile, format, {.metric = find_metric(profile, {}), .jobs = options_.load.jobs}, output_);
    print_findings_in_brief(findings_of_all_events(profile));
    return exit_success;
  }

 private:
  [[nodiscard]] Profile read_sum() const {
    ProfileMerger merger;
    read_runs(runs_named(files_, options_), [&](Profile profile) {
      refuse_to_overwrite(output_, {}, {}, profile);
      const MetricId chosen = find_metric(profile, options_.event);
      merger.add(options_.event.empty() ? std::move(profile) : only_metric(std::move(profile), chosen));
    });
    Profile sum = std::move(merger).finish();
    refuse_to_overwrite(output_, files_, options_.load.search, sum);
    return sum;
  }

  std::vector<std::string> files_;
  ProfileOptions options_;
  std::string output_;
  std::string format_;
};

}  // namespace

std::unique_ptr<Command> merge_command() { return std::make_unique<MergeCommand>(); }

}  // namespace proflens::cli
