// jit_code.h: the pieces of generated code that a perf map or a jitdump lists.
#pragma once

#include <vector>

#include "binary/symbol_table.h"
#include "support/bytes.h"

namespace proflens {

// One function at one place. Names refer to the file's bytes.
struct JitVersion {
  ProcessAddress start;
  std::uint64_t size = 0;
  // When it came to be there; 0 in a perf map.
  std::uint64_t time = 0;
  // Where it begins among `symbols`.
  Address address;
};

struct JitCode {
  // In the order in which they were made.
  std::vector<JitVersion> versions;
  std::vector<Symbol> symbols;
  std::vector<SymbolLine> lines;
  bool has_times = false;
  bool uses_hardware_clock = false;
};

// Skips lines of another form: the process may still have been writing.
[[nodiscard]] JitCode parse_perf_map(std::string_view text);
// Throws an Error if the header is wrong. A cut or damaged record ends the list.
[[nodiscard]] JitCode parse_jitdump(Bytes bytes, std::string_view file);

}  // namespace proflens
