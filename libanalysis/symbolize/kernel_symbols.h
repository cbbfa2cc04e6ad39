// kernel_symbols.h: names for the code of the recorded kernel and its modules.
#pragma once

#include <memory>

#include "binary/binary_finder.h"
#include "symbolize/raw_profile.h"

namespace proflens {

// A mapping of kernel code, as recorded.
struct KernelMapping {
  ProcessAddress start;
  std::uint64_t size = 0;
  // For the kernel itself: a symbol such as "_text" and where it was at run time; 0 if that was hidden.
  std::string reference_symbol;
  ProcessAddress reference_address;
};

struct KernelCode {
  ModuleCode code;
  // A run-time address minus this is an Address in `code`.
  std::uint64_t bias = 0;
};

// Reads vmlinux, .ko files or kallsyms, each at most once, and never those of another kernel. Safe to share between
// threads.
class KernelSymbols {
 public:
  // `release` is the recorded `uname -r` and `build_id` the recorded kernel's; either may be empty.
  KernelSymbols(const BinaryFinder& finder, SearchPaths search, std::string release, std::string build_id);
  ~KernelSymbols();

  // Each sets the module's status, found_at and debug_file. The status is `stripped` if addresses were hidden.
  [[nodiscard]] KernelCode kernel(Module& module, const KernelMapping& mapping) const;
  [[nodiscard]] KernelCode kernel_module(Module& module, const KernelMapping& mapping) const;

 private:
  struct Sources;
  std::unique_ptr<Sources> sources_;
};

}  // namespace proflens
