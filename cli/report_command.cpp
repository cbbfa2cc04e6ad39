// report_command.cpp: `proflens report`.
#include <algorithm>

#include "analysis/expand_arcs.h"
#include "cli/command.h"
#include "support/error.h"
#include "writers/reports.h"

namespace proflens::cli {
namespace {

class ReportCommand : public Command {
 public:
  void declare(const Arguments& arguments) override {
    declare_files(arguments, files_);
    arguments.flag("--tree", tree_, "Call paths from the roots down");
    arguments.option("--callers", callers_, "FUNCTION", "Who calls this function");
    arguments.option("--callees", callees_, "FUNCTION", "What this function calls");
    arguments.option("--top", top_, "N", "Only the N heaviest rows");
    arguments.option("--min-percent", min_percent_, "P",
                     "With --tree, only paths of this share (default: 0.1 for text, else 0)");
    declare_format(arguments, report_.format);
    options_.declare(arguments);
  }

  int run() override {
    if (static_cast<int>(tree_) + !callers_.empty() + !callees_.empty() > 1) {
      throw Error("give only one of --tree, --callers and --callees");
    }
    const double min_percent = min_percent_.value_or(report_.format == ReportFormat::text && !top_ ? 0.1 : 0);
    if (min_percent != std::clamp(min_percent, 0.0, 100.0)) throw Error("--min-percent must be between 0 and 100");
    Profile& profile = read_with_progress(options_, files_);
    if (tree_) profile = expand_arcs(std::move(profile));
    report_.metric = find_metric(profile, options_.event);
    report_.top = top_.value_or(SIZE_MAX);
    print([&](Output& out) {
      if (tree_) {
        write_tree_report(profile, report_, min_percent / 100, out);
      } else if (!callers_.empty()) {
        write_neighbour_report(profile, report_, callers_, Neighbours::callers, out);
      } else if (!callees_.empty()) {
        write_neighbour_report(profile, report_, callees_, Neighbours::callees, out);
      } else {
        write_flat_report(profile, report_, out);
      }
    });
    print_findings_in_brief(findings_for(profile, report_.metric));
    return exit_success;
  }

 private:
  std::vector<std::string> files_;
  ProfileOptions options_;
  ReportOptions report_;
  std::optional<std::size_t> top_;
  bool tree_ = false;
  std::optional<double> min_percent_;
  std::string callers_;
  std::string callees_;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace proflens::cli
