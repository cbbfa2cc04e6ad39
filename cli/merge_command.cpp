// merge_command.cpp: `proflens merge`.
#include "analysis/merge.h"
#include "cli/command.h"
#include "cli/export_target.h"
#include "cli/runs.h"

namespace proflens::cli {
namespace {

class MergeCommand : public Command {
 public:
  void declare(const Arguments& arguments) override {
    arguments.option("FILE", files_, "", "The profiles to add up. An executable counts as --binary",
                     Arguments::Need::required);
    target_.declare(arguments);
    options_.declare(arguments);
  }

  int run() override {
    target_.format().trim(options_.load);
    // Runs share no clock, and without their timelines the sum stays small however many there are.
    options_.load.keep_timeline = false;
    const Profile profile = read_sum();
    note_if_nothing_is_selected(options_.selection, profile);
    target_.write(profile, {.jobs = options_.load.jobs});
    return exit_success;
  }

 private:
  [[nodiscard]] Profile read_sum() const {
    ProfileMerger merger;
    read_runs(runs_named(files_, options_), [&](Profile profile) {
      refuse_to_overwrite(target_.path(), {}, {}, profile);
      const MetricId chosen = find_metric(profile, options_.event);
      merger.add(options_.event.empty() ? std::move(profile) : only_metric(std::move(profile), chosen));
    });
    Profile sum = std::move(merger).finish();
    refuse_to_overwrite(target_.path(), files_, options_.load.search, sum);
    return sum;
  }

  std::vector<std::string> files_;
  ProfileOptions options_;
  ExportTarget target_{"snapshot"};
};

}  // namespace

std::unique_ptr<Command> merge_command() { return std::make_unique<MergeCommand>(); }

}  // namespace proflens::cli
