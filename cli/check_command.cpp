// check_command.cpp: `proflens check`.
#include "cli/command.h"
#include "writers/findings_writer.h"

namespace proflens::cli {
namespace {

class CheckCommand : public Command {
 public:
  void declare(const Arguments& arguments) override {
    declare_files(arguments, files_);
    declare_format(arguments, format_);
    options_.declare(arguments);
    arguments.footer("Exits 1 if there is a warning or an error.");
  }

  int run() override {
    options_.load.accept_wrong_binary = true;
    const Profile& profile = read_with_progress(options_, files_);
    const std::vector<Finding> findings = options_.event.empty()
                                              ? findings_of_all_events(profile)
                                              : findings_for(profile, find_metric(profile, options_.event));
    print([&](Output& out) { write_findings(findings, format_, out); });
    return !findings.empty() && findings.front().severity != Severity::note ? exit_findings : exit_success;
  }

 private:
  std::vector<std::string> files_;
  ProfileOptions options_;
  ReportFormat format_ = ReportFormat::text;
};

}  // namespace

std::unique_ptr<Command> check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace proflens::cli
