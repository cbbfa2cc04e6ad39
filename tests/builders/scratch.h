// scratch.h: a temporary folder for one test, and programs run in it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "builders/temporary_folder.h"

namespace proflens::test {

struct Finished {
  // 128 plus the signal, if one ended the program.
  int status = 0;
  std::string out;
  std::string err;
};

class Scratch : public TemporaryFolder {
 public:
  Scratch() : TemporaryFolder("proflens-test") {}

  // Makes missing folders, and returns the file's path.
  std::string write(const std::string& name, std::string_view contents) const;

  // Each runs in this folder, which is also its HOME.
  Finished shell(const std::string& command) const;
  Finished proflens(const std::vector<std::string>& arguments) const;
  // Returns the standard output, and fails the test unless the command succeeds.
  std::string run(const std::string& command) const;
};

[[nodiscard]] std::string read_file(const std::string& path);

}  // namespace proflens::test
