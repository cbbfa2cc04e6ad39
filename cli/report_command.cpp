// report_command.cpp: `proflens report`.
#include <algorithm>

#include "analysis/expand_arcs.h"
#include "cli/event_report_command.h"
#include "support/error.h"
#include "writers/reports.h"

namespace proflens::cli {
namespace {

class ReportCommand : public EventReportCommand {
 public:
  void declare(const Arguments& arguments) override {
    declare_files(arguments, files_);
    arguments.flag("--tree", tree_, "Call paths from the roots down");
    arguments.option("--callers", callers_, "FUNCTION", "Who calls this function", Arguments::Need::not_empty);
    arguments.option("--callees", callees_, "FUNCTION", "What this function calls", Arguments::Need::not_empty);
    arguments.option("--top", top_, "N", "Only the N heaviest rows");
    arguments.option("--min-percent", min_percent_, "P",
                     "With --tree, leave out paths under P% (default: 0.1 for text without --top, else 0)");
    declare_format(arguments, format_);
    options_.declare(arguments);
  }

  int run() override {
    if (static_cast<int>(tree_) + !callers_.empty() + !callees_.empty() > 1) {
      throw Error("give only one of --tree, --callers and --callees");
    }
    const double min_percent = min_percent_.value_or(format_ == ReportFormat::text && !top_ ? 0.1 : 0);
    if (min_percent != std::clamp(min_percent, 0.0, 100.0)) throw Error("--min-percent must be between 0 and 100");
    Profile& profile = read_with_progress(options_, files_);
    if (tree_) profile = expand_arcs(std::move(profile));
    return print_report(profile, [&](const ReportOptions& report, Output& out) {
      if (tree_) {
        write_tree_report(profile, report, min_percent / 100, out);
      } else if (!callers_.empty()) {
        write_neighbour_report(profile, report, callers_, Neighbours::callers, out);
      } else if (!callees_.empty()) {
        write_neighbour_report(profile, report, callees_, Neighbours::callees, out);
      } else {
        write_flat_report(profile, report, out);
      }
    });
  }

 private:
  bool tree_ = false;
  std::optional<double> min_percent_;
  std::string callers_;
  std::string callees_;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace proflens::cli
