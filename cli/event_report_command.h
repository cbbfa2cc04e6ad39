// event_report_command.h: a command that prints rows about one event, and then that event's findings.
#pragma once

#include "cli/command.h"
#include "writers/report_parts.h"

namespace proflens::cli {

class EventReportCommand : public Command {
 protected:
  int print_report(const Profile& profile, const std::function<void(const ReportOptions&, Output&)>& write) const {
    const ReportOptions report{find_metric(profile, options_.event), format_, top_.value_or(SIZE_MAX)};
    print([&](Output& out) { write(report, out); });
    print_findings_in_brief(findings_for(profile, report.metric));
    return exit_success;
  }

  std::vector<std::string> files_;
  ProfileOptions options_;
  ReportFormat format_ = ReportFormat::text;
  std::optional<std::size_t> top_;
};

}  // namespace proflens::cli
