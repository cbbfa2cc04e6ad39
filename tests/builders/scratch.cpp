#include "builders/scratch.h"

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>

#include "builders/catch.h"
#include "builders/locations.h"
#include "support/escape.h"
#include "support/mapped_file.h"
#include "support/output.h"

namespace proflens::test {

std::string Scratch::write(const std::string& name, std::string_view contents) const {
  std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
  Output file = Output::to_file(path(name));
  file << contents;
  file.commit();
  return path(name);
}

Finished Scratch::shell(const std::string& command) const {
  const std::string line =
      fmt::format("cd {0} && export HOME={0} && ({1}\n) </dev/null >.stdout 2>.stderr", shell_word(folder()), command);
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(path(".stdout")),
          read_file(path(".stderr"))};
}

Finished Scratch::proflens(const std::vector<std::string>& arguments) const {
  std::string command = shell_word(proflens_program());
  for (const std::string& argument : arguments) command += " " + shell_word(argument);
  return shell(command);
}

std::string Scratch::run(const std::string& command) const {
  const Finished finished = shell(command);
  INFO(command << "\n" << finished.err);
  REQUIRE(finished.status == 0);
  return finished.out;
}

std::string read_file(const std::string& path) { return std::string(as_text(MappedFile::open(path)->bytes())); }

}  // namespace proflens::test
