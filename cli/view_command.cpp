// view_command.cpp: `proflens view`.
#include <unistd.h>

#include <filesystem>

#include "cli/command.h"
#include "support/error.h"

namespace proflens::cli {

void start_viewer(char** arguments) {
  std::error_code unknown;
  std::string viewer = std::filesystem::read_symlink("/proc/self/exe", unknown).replace_filename("proflens-gui");
  arguments[0] = viewer.data();
  ::execv(viewer.c_str(), arguments);
  throw system_error(viewer, "start the viewer, which is built and installed separately, with Qt 6");
}

}  // namespace proflens::cli
