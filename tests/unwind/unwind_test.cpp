// unwind_test.cpp: stacks of real compiled code, interrupted at any instruction, match the program's source.
#include "analysis/function_costs.h"
#include "builders/catch.h"
#include "builders/sampled_program.h"
#include "support/text.h"

#include "unwind/unwinder.h"

namespace proflens::test {
namespace {

const LoadOptions symbols_only{.inlines = false, .lines = false};

void check_whole(const char* machine, const char* flags, const char* mode, double at_least) {
  INFO(machine << " " << flags << " " << mode);
  const SampledProgram program(machine_named(machine), flags, mode);
  const Profile profile = load_bytes(program.with_dumps().file(), symbols_only);
  const StackScore score = score_against_source(profile);
  INFO(score.worst);
  CHECK(score.with_false_call <= (std::string_view(machine) == "x86_64" ? 0 : 0.01));
  CHECK(score.whole >= at_least - 0.002);
  if (std::string_view(mode) == "signal")
    CHECK(function_costs(profile, MetricId(0)).of[id_of(profile, pseudo::signal)].inclusive > 0);
  if (at_least == 1) CHECK(alarms_of(profile).empty());
}

TEST_CASE("x86-64 stacks are whole through libraries, signals and coroutines") {
  check_whole("x86_64", "", GENERATE("own", "library", "signal", "coroutine"), 1);
}

TEST_CASE("a signal frame with no rule is known by its code") {
  check_whole("x86_64", "-DOWN_TRAMPOLINE", "signal", 0.99);
}

TEST_CASE("x86-64 stacks are whole with any linker and any kind of table") {
  check_whole("x86_64",
              GENERATE("-B/usr/lib/llvm-19/bin -fuse-ld=lld", "-fuse-ld=mold", "-no-pie -fno-plt", "-static",
                       "-fcf-protection -Wl,-z,ibtplt", "-g -fno-asynchronous-unwind-tables", "-Wl,--no-eh-frame-hdr"),
              "library", 1);
}

TEST_CASE("AArch64 stacks are whole, also with signed return addresses") {
  check_whole("aarch64", "", GENERATE("own", "library", "signal"), 0.995);
  check_whole("aarch64", "-mbranch-protection=pac-ret+leaf", "own", 0.995);
}

// glibc's memcpy and GCC's realigning prologue have wrong rules here, and those stacks must be marked.
TEST_CASE("i386 stacks are whole, or marked") { check_whole("i686", "", GENERATE("own", "library", "signal"), 0.9); }

TEST_CASE("ARM and Thumb stacks come from .debug_frame or the exception tables") {
  check_whole("armv7l", GENERATE("-g -mthumb", "-g -marm"), "own", 0.97);
  check_whole("armv7l", GENERATE("-funwind-tables -mthumb", "-funwind-tables -marm"), "own", 0.95);
}

TEST_CASE("dumps and frame pointers give the same paths, for any number of jobs") {
  const SampledProgram program(machine_named("x86_64"), "-fno-omit-frame-pointer -fno-optimize-sibling-calls", "own");
  const auto from_main = [](const Profile& profile) {
    Stacks stacks;
    for (const auto& [stack, cost] : stacks_of(profile)) {
      // Nothing can say which function an indirect call led to, if that is the one skipped.
      if (!contains(stack, "called_by_pointer") && !contains(stack, pseudo::missing_frames))
        stacks[stack.substr(stack.find(";main") + 1)] += cost;
    }
    return stacks;
  };
  const std::string dumps = program.with_dumps().file();
  const Profile unwound = load_bytes(dumps, {.jobs = 1});
  CHECK(from_main(unwound) == from_main(load_bytes(program.with_frame_pointers().file())));
  PerfFile compressed = program.with_dumps();
  compressed.compress(81, 4000);
  CHECK(stacks_of(load_bytes(compressed.file())) == stacks_of(unwound));
  const Profile in_parallel = load_bytes(dumps, {.jobs = 5});
  CHECK((in_parallel.samples == unwound.samples));
  CHECK((in_parallel.functions == unwound.functions));
}

TEST_CASE("on AArch64, a frame record leads from code with no rule into code with one") {
  // A 64-byte frame with no rule, below a 32-byte one whose rule counts from the stack pointer.
  std::array<std::uint64_t, 12> stack{0x1040, 0xaaa0};
  stack[9] = 0xbbb0;
  const StackDump dump{0x1000, {reinterpret_cast<const std::uint8_t*>(stack.data()), sizeof stack}};
  const Abi abi = abi_of(Architecture::aarch64);
  Registers registers;
  registers.program_counter = ProcessAddress(0x9990);
  registers.set(abi.stack_pointer, 0x1000);
  registers.set(abi.frame_pointer, 0x1000);
  Unwinder unwinder(registers, dump, abi, UINT64_MAX);
  const auto no_full_rule = [] { return nullptr; };
  unwinder.step({}, no_full_rule);
  CHECK(unwinder.state().program_counter == 0xaaa0);
  unwinder.step({CompactRule::Kind::from_stack_pointer, -32, -24, 32}, no_full_rule);
  REQUIRE(!unwinder.end());
  CHECK(unwinder.state().program_counter == 0xbbb0);
  CHECK(unwinder.state().stack_pointer == 0x1060);
}

}  // namespace
}  // namespace proflens::test
