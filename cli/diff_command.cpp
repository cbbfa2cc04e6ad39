// diff_command.cpp: `proflens diff`.
#include "cli/command.h"
#include "support/error.h"

namespace proflens::cli {
namespace {

class DiffCommand : public Command {
 public:
  void declare(const Arguments& arguments) override { options_.declare(arguments); }

  int run() override { throw Error("not built yet"); }

 private:
  ProfileOptions options_;
};

}  // namespace

std::unique_ptr<Command> diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace proflens::cli
