// info_command.cpp: `proflens info`.
#include "cli/command.h"
#include "writers/reports.h"

namespace proflens::cli {
namespace {

class InfoCommand : public Command {
 public:
  void declare(const Arguments& arguments) override {
    declare_files(arguments, files_);
    declare_format(arguments, format_);
    options_.declare(arguments);
  }

  int run() override {
    options_.load.keep_functions = options_.load.inlines = options_.load.lines = false;
    options_.load.accept_wrong_binary = true;
    const Profile& profile = read_with_progress(options_, files_);
    const MetricId metric = find_metric(profile, options_.event);
    print([&](Output& out) { write_info(profile, format_, out, metric); });
    print_findings_in_brief(findings_for(profile, metric));
    return exit_success;
  }

 private:
  std::vector<std::string> files_;
  ProfileOptions options_;
  ReportFormat format_ = ReportFormat::text;
};

}  // namespace

std::unique_ptr<Command> info_command() { return std::make_unique<InfoCommand>(); }

}  // namespace proflens::cli
