// sampled_program.h: recordings of real compiled code, made with no privileges by testdata/stacks/self_sampler.c.
#pragma once

#include "builders/drawn_profile.h"
#include "builders/perf_file.h"
#include "builders/scratch.h"

namespace proflens::test {

struct Machine {
  std::string name;
  std::string compiler;
  std::string runner;
  std::uint64_t register_mask;
  std::size_t word_size;
  // As perf numbers them.
  std::size_t program_counter, stack_pointer, frame_pointer;
};

// "x86_64", "i686", "aarch64" or "armv7l".
[[nodiscard]] Machine machine_named(std::string_view name);

class SampledProgram {
 public:
  // `mode` is own, library, signal or coroutine.
  SampledProgram(Machine machine, const std::string& flags, const std::string& mode);

  // As `--call-graph dwarf,BYTES` and `--call-graph fp` would have recorded the same instants.
  [[nodiscard]] PerfFile with_dumps(std::uint32_t bytes = 32768) const;
  [[nodiscard]] PerfFile with_frame_pointers(std::uint16_t most_frames = 127) const;
  void rebuild(const std::string& flags) const;

 private:
  [[nodiscard]] PerfFile with_mappings(const PerfEvent& event) const;

  Scratch scratch_;
  Machine machine_;
  std::vector<PerfSample> samples_;
};

struct StackScore {
  // Shares of the cost.
  double whole = 0;
  double with_false_call = 0;
  std::string worst;
};

// Against the call graph of self_sampler.c, as its source gives it. A whole stack runs from main or the coroutine to
// its leaf with no gap.
[[nodiscard]] StackScore score_against_source(const Profile& profile);

}  // namespace proflens::test
