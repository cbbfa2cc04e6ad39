// jit_symbols.h: names for code made at run time, from perf-PID.map and jitdump files.
#pragma once

#include <memory>
#include <optional>

#include "model/load_options.h"
#include "symbolize/raw_profile.h"

namespace proflens {

// The generated code of one process. Code can move or be replaced, so each version has its own Address.
class JitSymbols {
 public:
  // Each looks at module.path, under the sysroot and beside the profile, and sets the module's status and
  // found_at. Null if the file is absent or unreadable.
  [[nodiscard]] static std::shared_ptr<const JitSymbols> from_perf_map(Module& module, const SearchPaths& search,
                                                                       const std::string& profile_path);
  [[nodiscard]] static std::shared_ptr<const JitSymbols> from_jitdump(Module& module, const SearchPaths& search,
                                                                      const std::string& profile_path);
  ~JitSymbols();

  [[nodiscard]] ModuleCode code() const;
  // The Address in code() of what was at `address` at `time`, on the dump's clock. With no time, the latest version.
  [[nodiscard]] std::optional<Address> address_at(ProcessAddress address, std::optional<std::uint64_t> time) const;
  // Whether the answer for `address` depends on the time; if not, it can be cached.
  [[nodiscard]] bool was_reused(ProcessAddress address) const;
  // Whether the dump's times are processor ticks, not CLOCK_MONOTONIC.
  [[nodiscard]] bool uses_hardware_clock() const;

 private:
  struct Versions;
  explicit JitSymbols(std::unique_ptr<Versions> versions);

  std::unique_ptr<Versions> versions_;
};

}  // namespace proflens
