// cycles_command.cpp: `proflens cycles`.
#include "cli/command.h"
#include "writers/reports.h"

namespace proflens::cli {
namespace {

class CyclesCommand : public Command {
 public:
  void declare(const Arguments& arguments) override {
    declare_files(arguments, files_);
    arguments.option("--top", top_, "N", "Only the N heaviest members and closing calls of each cycle");
    declare_format(arguments, report_.format);
    options_.declare(arguments);
  }

  int run() override {
    const Profile& profile = read_with_progress(options_, files_);
    report_.metric = find_metric(profile, options_.event);
    report_.top = top_.value_or(SIZE_MAX);
    print([&](Output& out) { write_cycle_report(profile, report_, out); });
    print_findings_in_brief(findings_for(profile, report_.metric));
    return exit_success;
  }

 private:
  std::vector<std::string> files_;
  ProfileOptions options_;
  ReportOptions report_;
  std::optional<std::size_t> top_;
};

}  // namespace

std::unique_ptr<Command> cycles_command() { return std::make_unique<CyclesCommand>(); }

}  // namespace proflens::cli
