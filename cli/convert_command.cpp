// convert_command.cpp: `proflens convert`.
#include "cli/command.h"
#include "cli/export_target.h"

namespace proflens::cli {
namespace {

class ConvertCommand : public Command {
 public:
  void declare(const Arguments& arguments) override {
    declare_files(arguments, files_);
    target_.declare(arguments);
    arguments.flag("--keep-cycles", keep_cycles_, "For callgrind: write the plain call graph, cycles and all");
    options_.declare(arguments);
  }

  int run() override {
    target_.format().trim(options_.load);
    Profile& profile = read_with_progress(options_, files_);
    refuse_to_overwrite(target_.path(), files_, options_.load.search, profile);
    if (!options_.event.empty()) {
      const MetricId chosen = find_metric(profile, options_.event);
      profile = only_metric(std::move(profile), chosen);
    }
    target_.write(profile, {.keep_cycles = keep_cycles_, .jobs = options_.load.jobs});
    return exit_success;
  }

 private:
  std::vector<std::string> files_;
  ProfileOptions options_;
  ExportTarget target_{"callgrind"};
  bool keep_cycles_ = false;
};

}  // namespace

std::unique_ptr<Command> convert_command() { return std::make_unique<ConvertCommand>(); }

}  // namespace proflens::cli
