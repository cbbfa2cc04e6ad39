#include "builders/sampled_program.h"

#include <cstring>
#include <set>
#include <sstream>

#include "builders/locations.h"
#include "support/escape.h"

namespace proflens::test {
namespace {

constexpr std::size_t register_slots = 33;

std::uint64_t word_at(const std::string& bytes, std::size_t offset, std::size_t size = 8) {
  std::uint64_t word = 0;
  std::memcpy(&word, &bytes.at(offset + size - 1) - (size - 1), size);
  return word;
}

// For each function of the program, those of its functions that can be next above it in a stack.
const std::map<std::string, std::set<std::string>>& true_callers() {
  static const std::map<std::string, std::set<std::string>> callers{
      {"main", {}},
      {"coroutine", {}},
      {"own_code", {"main", "coroutine"}},
      {"recursive", {"own_code", "recursive"}},
      {"realigned", {"recursive"}},
      {"sized_at_run_time", {"realigned"}},
      {"large_frame", {"sized_at_run_time"}},
      {"small_frame", {"large_frame"}},
      {"spin", {"small_frame", "tail_called", "on_signal"}},
      {"called_by_pointer", {"own_code"}},
      {"tail_calling", {"called_by_pointer"}},
      {"tail_called", {"called_by_pointer"}},
      {"through_library", {"main"}},
      {"compare", {"through_library"}},
      {"signalled", {"main"}},
      {"on_signal", {"signalled"}}};
  return callers;
}

}  // namespace

Machine machine_named(std::string_view name) {
  if (name == "aarch64")
    return {"aarch64",
            "aarch64-linux-gnu-gcc",
            "qemu-aarch64 -singlestep -L /usr/aarch64-linux-gnu",
            0x1ffffffff,
            8,
            32,
            31,
            29};
  if (name == "armv7l")
    return {"armv7l", "arm-linux-gnueabihf-gcc", "qemu-arm -singlestep -L /usr/arm-linux-gnueabihf", 0xffff, 4, 15, 13,
            11};
  if (name == "i686") return {"i686", "i686-linux-gnu-gcc -static", "qemu-i386 -singlestep", 0xffff, 4, 8, 7, 6};
  return {"x86_64", "gcc", "", 0xff0fff, 8, 8, 7, 6};
}

SampledProgram::SampledProgram(Machine machine, const std::string& flags, const std::string& mode)
    : machine_(std::move(machine)) {
  rebuild(flags);
  scratch_.run(machine_.runner + " ./program " + mode);
  const std::string bytes = read_file(scratch_.path("samples"));
  for (std::size_t at = 0; at < bytes.size();) {
    PerfSample& sample = samples_.emplace_back();
    for (std::size_t slot = 0; slot < register_slots; ++slot, at += 8) sample.registers.push_back(word_at(bytes, at));
    sample.chain = {sample.registers[machine_.program_counter]};
    sample.stack = bytes.substr(at + 8, word_at(bytes, at));
    at += 8 + sample.stack.size();
  }
}

void SampledProgram::rebuild(const std::string& flags) const {
  scratch_.run(machine_.compiler + " -O2 -fno-ipa-cp -fno-ipa-sra -fno-partial-inlining " + flags + " " +
               shell_word(testdata("stacks/self_sampler.c")) + " -o program");
}

PerfFile SampledProgram::with_mappings(const PerfEvent& event) const {
  PerfFile file;
  file.events = {event};
  file.machine = machine_.name;
  file.has_32_bit_registers = machine_.word_size == 4;
  std::istringstream maps(read_file(scratch_.path("maps")));
  for (std::string line; std::getline(maps, line);) {
    std::istringstream words(line);
    std::uint64_t start = 0, end = 0, offset = 0;
    char dash = 0;
    std::string permissions, ignored, path;
    words >> std::hex >> start >> dash >> end >> permissions >> offset >> ignored >> ignored >> path;
    // qemu shows some code as merely readable.
    if (permissions[2] == 'x' || (permissions == "r--p" && machine_.name == "i686"))
      file.mmap(1, start, end - start, offset, path.empty() ? "//anon" : path);
  }
  return file;
}

PerfFile SampledProgram::with_dumps(std::uint32_t bytes) const {
  PerfFile file = with_mappings({.fields = perf_bit::period | perf_bit::registers | perf_bit::stack,
                                 .register_mask = machine_.register_mask,
                                 .dump_bytes = bytes});
  for (const PerfSample& sample : samples_) file.sample(sample);
  return file;
}

PerfFile SampledProgram::with_frame_pointers(std::uint16_t most_frames) const {
  // On AArch64, perf also asks for the link register.
  const bool samples_link = machine_.name == "aarch64";
  PerfFile file =
      with_mappings({.fields = perf_bit::period | perf_bit::callchain | (samples_link ? perf_bit::registers : 0),
                     .register_mask = samples_link ? 1U << 30 : 0,
                     .most_frames = most_frames});
  const std::size_t word = machine_.word_size;
  for (PerfSample sample : samples_) {
    const std::uint64_t bottom = sample.registers[machine_.stack_pointer];
    for (std::uint64_t offset = sample.registers[machine_.frame_pointer] - bottom;
         sample.chain.size() < most_frames && offset < sample.stack.size() && offset + 2 * word <= sample.stack.size();
         offset = word_at(sample.stack, offset, word) - bottom) {
      sample.chain.push_back(word_at(sample.stack, offset + word, word));
    }
    file.sample(sample);
  }
  return file;
}

StackScore score_against_source(const Profile& profile) {
  StackScore score;
  Cost worst_cost = 0;
  for (const auto& [stack, cost] : stacks_of(profile)) {
    std::istringstream names(stack);
    std::string caller;
    bool is_whole = false;
    bool is_false = false;
    bool after_gap = false;
    for (std::string name; std::getline(names, name, ';');) {
      if (name == pseudo::missing_frames || name == pseudo::truncated) {
        after_gap = true;
        is_whole = false;
      }
      const auto known = true_callers().find(name);
      if (known == true_callers().end()) continue;
      is_false =
          is_false || (!after_gap && (caller.empty() ? !known->second.empty() : !known->second.contains(caller)));
      is_whole = is_whole || (caller.empty() && !after_gap && known->second.empty());
      after_gap = false;
      caller = name;
    }
    const double share = static_cast<double>(cost) / static_cast<double>(profile.metrics.front().total);
    score.whole += is_whole && !is_false ? share : 0;
    score.with_false_call += is_false ? share : 0;
    const Cost badness = is_false ? 1000 * cost : is_whole ? 0 : cost;
    if (badness > worst_cost) score.worst = stack;
    worst_cost = std::max(worst_cost, badness);
  }
  return score;
}

}  // namespace proflens::test
