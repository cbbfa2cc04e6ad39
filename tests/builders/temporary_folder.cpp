#include "builders/temporary_folder.h"

#include <cstdlib>
#include <filesystem>

#include "support/error.h"

namespace proflens::test {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder(std::string_view prefix)
    : folder_(fs::canonical(fs::temp_directory_path()) / (std::string(prefix) + "-XXXXXX")) {
  if (!::mkdtemp(folder_.data())) throw system_error(folder_, "create");
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

}  // namespace proflens::test
