// sandbox.h: the scratch sysroot in which fuzzed profiles find the files that they name.
#pragma once

#include <string>
#include <string_view>

#include "builders/temporary_folder.h"
#include "model/load_options.h"

namespace proflens::fuzz {

// Holds the fixtures' programs, a kallsyms and a perf map.
class Sandbox : public test::TemporaryFolder {
 public:
  Sandbox();

  [[nodiscard]] bool holds(const char* path) const;
  std::string write(std::string_view name, std::string_view contents) const;

  // One thread and this sysroot. The rest varies with `variant`.
  [[nodiscard]] LoadOptions options(std::size_t variant = 0) const;
};

}  // namespace proflens::fuzz
