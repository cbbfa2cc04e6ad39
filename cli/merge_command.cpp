// merge_command.cpp: `proflens merge`.
#include "cli/command.h"
#include "support/error.h"

namespace proflens::cli {
namespace {

class MergeCommand : public Command {
 public:
  void declare(const Arguments& arguments) override { options_.declare(arguments); }

  int run() override { throw Error("not built yet"); }

 private:
  ProfileOptions options_;
};

}  // namespace

std::unique_ptr<Command> merge_command() { return std::make_unique<MergeCommand>(); }

}  // namespace proflens::cli
