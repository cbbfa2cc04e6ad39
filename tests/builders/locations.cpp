#include "builders/locations.h"

#include <cstdlib>

#include "builders/catch.h"

namespace proflens::test {

std::string proflens_program() { return PROFLENS_PROGRAM; }
std::string source_file(const std::string& relative) { return PROFLENS_SOURCE_DIR "/" + relative; }
std::string testdata(const std::string& relative) { return source_file("testdata/" + relative); }

std::optional<std::string> public_sample(const std::string& relative) {
  const char* folder = std::getenv("PROFLENS_SAMPLES");
  if (folder && *folder) return std::string(folder) + "/" + relative;
  WARN("skipped: PROFLENS_SAMPLES is not set");
  return std::nullopt;
}

}  // namespace proflens::test
