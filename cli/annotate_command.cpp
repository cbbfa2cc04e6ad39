// annotate_command.cpp: `proflens annotate`.
#include "cli/command.h"
#include "support/error.h"

namespace proflens::cli {
namespace {

class AnnotateCommand : public Command {
 public:
  void declare(const Arguments& arguments) override { options_.declare(arguments); }

  int run() override { throw Error("not built yet"); }

 private:
  ProfileOptions options_;
};

}  // namespace

std::unique_ptr<Command> annotate_command() { return std::make_unique<AnnotateCommand>(); }

}  // namespace proflens::cli
