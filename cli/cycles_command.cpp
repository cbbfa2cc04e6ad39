// cycles_command.cpp: `proflens cycles`.
#include "cli/event_report_command.h"
#include "writers/reports.h"

namespace proflens::cli {
namespace {

class CyclesCommand : public EventReportCommand {
 public:
  void declare(const Arguments& arguments) override {
    declare_files(arguments, files_);
    arguments.option("--top", top_, "N", "Only the N heaviest members and closing calls of each cycle");
    declare_format(arguments, format_);
    options_.declare(arguments);
  }

  int run() override {
    const Profile& profile = read_with_progress(options_, files_);
    return print_report(profile,
                        [&](const ReportOptions& report, Output& out) { write_cycle_report(profile, report, out); });
  }
};

}  // namespace

std::unique_ptr<Command> cycles_command() { return std::make_unique<CyclesCommand>(); }

}  // namespace proflens::cli
