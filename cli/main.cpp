// main.cpp: picks the command, and turns failures into messages.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/command.h"
#include "cli/heap.h"
#include "support/error.h"
#include "support/escape.h"

namespace proflens::cli {
namespace {

struct Listed {
  const char* name;
  const char* description;
  std::unique_ptr<Command> command;
  std::optional<Arguments> arguments;
};

int run(int argc, char** argv) {
  std::string help_flag = "--help";
  if (argc > 1 && std::string_view(argv[1]) == "help") {
    // `help COMMAND` becomes `COMMAND --help`.
    argv[1] = help_flag.data();
    if (argc > 2) std::swap(argv[1], argv[2]);
  }
  if (argc > 1 && std::string_view(argv[1]) == "view") start_viewer(argv + 1);

  const Arguments program("proflens",
                          "Reads perf.data, gmon.out, callgrind and other profiles, and says how far to trust them.");
  std::array<Listed, 8> commands{{
      {"report", "Print the cost of each function, the call tree, or a function's callers or callees",
       report_command()},
      {"convert", "Write a profile for KCachegrind or another viewer, or as a flame graph", convert_command()},
      {"check", "Say what is wrong with a profile, and how to record a better one", check_command()},
      {"cycles", "List the groups of functions that call each other", cycles_command()},
      {"diff", "Compare runs, and tell real changes from noise", diff_command()},
      {"merge", "Add up several profiles", merge_command()},
      {"annotate", "Print a function's source with the cost of each line", annotate_command()},
      {"info", "Show a profile's events, threads and binaries", info_command()},
  }};
  for (Listed& listed : commands)
    listed.command->declare(listed.arguments.emplace(program.command(listed.name, listed.description)));
  static_cast<void>(program.command("view", "Open a profile, or the difference of two, in the viewer"));
  program.footer(
      "Examples:\n"
      "  perf record --call-graph dwarf ./app\n"
      "  proflens report perf.data --top 20\n"
      "  proflens convert perf.data -o callgrind.out\n"
      "  proflens convert perf.data -o flame.svg\n"
      "  proflens report ./app gmon.out\n\n"
      "`proflens COMMAND --help` lists a command's options.");

  const auto is_named = [&](const Listed& listed) { return std::string_view(listed.name) == argv[1]; };
  if (argc > 1 && argv[1][0] != '-' && std::ranges::none_of(commands, is_named)) {
    throw Error(fmt::format("'{}' is not a command. Try `proflens report FILE`, or see `proflens --help`.", argv[1]));
  }
  if (const std::optional<int> status = program.parse(argc, argv)) return *status;
  for (const Listed& listed : commands) {
    if (listed.arguments->was_chosen()) return listed.command->run();
  }
  fmt::print(stderr, "{}", program.help());
  return exit_failure;
}

}  // namespace
}  // namespace proflens::cli

int main(int argc, char** argv) {
  proflens::cli::prefer_huge_pages();
  try {
    return proflens::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("proflens: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fputs(("proflens: " + proflens::printable(error.what()) + "\n").c_str(), stderr);
  }
  return proflens::cli::exit_failure;
}
