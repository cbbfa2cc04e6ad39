// gmon_fit.h: whether a program can have written a gmon.out.
#pragma once

#include <string>

#include "validate/gmon_data.h"
#include "validate/gmon_program.h"

namespace proflens::gmon {

struct Fit {
  // The proof that it cannot have; empty if there is none.
  std::string mismatch;
  // Whether something more than the absence of such proof speaks for it.
  bool is_confirmed = false;
  // Before glibc 2.27, the file of a position-independent program holds run-time addresses.
  std::uint64_t load_address = 0;
};

[[nodiscard]] Fit test_fit(const Data& data, const Program& program);

}  // namespace proflens::gmon
