// gmon_findings.h: what is wrong with a gmon.out, other than its binary.
#pragma once

#include <vector>

#include "model/finding.h"
#include "validate/gmon_data.h"
#include "validate/gmon_program.h"

namespace proflens::gmon {

using SymbolId = Id<struct SymbolTag>;

// What the profile says of one of the program's symbols.
struct Activity {
  Cost self = 0;
  bool is_called = false;
  bool calls_others = false;
};

// A call that the file charges to `caller`, whose code calls `jumper` there.
struct TailCall {
  const Symbol* caller;
  const Symbol* jumper;
  const Symbol* callee;
};

struct Evidence {
  IdVector<SymbolId, Activity> activity;
  Cost total = 0;
  // The arcs join functions, not calls, as `gprof -s` writes them.
  bool is_summed = false;
  // The most frequent first.
  std::vector<TailCall> tail_calls;
};

// `program` is null if there is none, and `evidence` is then empty.
[[nodiscard]] std::vector<Finding> examine(const Data& data, const Program* program, const Evidence& evidence);

// For "f.cold" and "f.cold.1", which are parts of f with no prologue of their own, "f". Otherwise empty.
[[nodiscard]] std::string_view owner_of_cold_part(std::string_view symbol);

}  // namespace proflens::gmon
