// program_search.h: finds the program that wrote a gmon.out, which does not name it.
#pragma once

#include <optional>

#include "model/load_options.h"
#include "model/profile.h"
#include "validate/gmon_fit.h"

namespace proflens::gmon {

struct FoundProgram {
  // Empty unless one fits.
  std::optional<Program> program;
  std::uint64_t load_address = 0;
  // With its status. It has no path if there was no candidate.
  Module module;
  // wrong-binary, missing-binary or ambiguous-binary.
  std::optional<Finding> finding;
};

// Throws an Error only if a binary that the user named cannot be read.
[[nodiscard]] FoundProgram find_program(const Data& data, const std::string& profile_path, const SearchPaths& search);

}  // namespace proflens::gmon
