// limits_test.cpp: input past a limit, or whose costs overflow, is refused with its cause and in bounded memory.
#include <fmt/core.h>

#include <protozero/pbf_writer.hpp>

#include "builders/locations.h"
#include "builders/scratch.h"
#include "fuzz/seeds.h"
#include "readers/reading.h"
#include "support/input_limits.h"
#include "symbolize/demangle.h"

// A sanitizer's runtime defines this.
// NOLINTNEXTLINE(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" __attribute__((weak)) void __sanitizer_print_stack_trace();

namespace proflens::test {
namespace {

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  all.reserve(text.size() * times);
  for (; times > 0; --times) all += text;
  return all;
}

std::string field(std::uint32_t tag, const std::string& contents) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_bytes(tag, contents);
  return bytes;
}

std::string field(std::uint32_t tag, std::uint64_t number) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_uint64(tag, number);
  return bytes;
}

// One sample type, and location 1, which stands for `inlined` frames.
std::string pprof_tables(std::size_t inlined) {
  return field(1, field(1, 1)) + field(6, "") + field(6, "f") + field(5, field(1, 1) + field(2, 1)) +
         field(4, field(1, 1) + repeated(field(4, field(1, 1)), inlined));
}

std::string pprof_sample(std::size_t locations, std::uint64_t value = 1) {
  return field(2, field(1, std::string(locations, '\1')) + field(2, value));
}

std::string numbered(const char* pattern, std::size_t count) {
  std::string text;
  for (std::size_t number = 0; number < count; ++number) text += fmt::format(fmt::runtime(pattern), number);
  return text;
}

// A zstd frame of blocks that each repeat one byte 128 K times.
std::string zstd_run(std::size_t blocks) {
  using namespace std::string_literals;
  return "\x28\xb5\x2f\xfd\x00\x38"s + repeated("\x02\x00\x10;"s, blocks) + "\x03\x00\x10;"s;
}

void check_refusal(const std::string& file, std::string_view cause) {
  const Scratch scratch;
  scratch.write("input", file);
  // Sanitizers reserve terabytes of address space.
  const std::string cap = __sanitizer_print_stack_trace ? "" : "ulimit -v 2097152; ";
  const Finished finished = scratch.shell(cap + proflens_program() + " report input");
  INFO(cause << "\n" << finished.err.substr(0, 500));
  CHECK(finished.status == 2);
  CHECK(finished.err.starts_with("proflens: input: "));
  CHECK(contains(finished.err, cause));
}

TEST_CASE("too many events are refused") {
  const std::size_t events = limits::events + 1;
  check_refusal("events:" + numbered(" e{}", events) + "\n", "limit of 4096 events");
  check_refusal(repeated(field(1, field(1, 1)), events) + pprof_tables(1), "limit of 4096 sample types");
  check_refusal(numbered("app 1 1.000000: 1 e{}: 10 f (/app)\n", events), "too many events");
  const std::vector<fuzz::Seed> recordings = fuzz::perf_seeds();
  const std::string pipe = std::ranges::find(recordings, "pipe", &fuzz::Seed::name)->bytes;
  const std::string attr = pipe.substr(16, 144);
  check_refusal(pipe.substr(0, 16) + repeated(attr, events), "more than 4096 events");
}

TEST_CASE("a stack that is too deep is refused") {
  const std::size_t frames = limits::stack_depth + 1;
  check_refusal(repeated("f;", 20 * frames) + "f 1\n", "limit of 1000000 frames");
  check_refusal("app 1 1.000000: 1 cycles:\n" + repeated("\t1 f\n", frames), "limit of 1000000 frames");
  check_refusal(pprof_tables(1) + pprof_sample(frames), "limit of 1000000 frames");
  check_refusal(pprof_tables(1000) + pprof_sample(300'000), "limit of 1000000 frames");
  check_refusal(ByteWriter{}.put(8, {0, 3, 0, 1000, 0, 1, frames}).bytes + std::string(8 * frames, '\1'),
                "1000001 frames");
}

TEST_CASE("names that are too long are refused") {
  const std::string name(limits::name_bytes, 'x');
  check_refusal("main;" + name + "x 1\n", "bytes in a function name are over the limit");
  check_refusal("events: Ir\nfn=(1) " + name + "\n" + numbered("fl={}.c\nfn=(1)\n1 1\n", 3000),
                "names are over the limit");
}

TEST_CASE("data that expands too far is refused") {
  check_refusal(zstd_run(100'000), "expands more than 1000 times");
  check_refusal(pprof_tables(1000) + repeated(pprof_sample(100), 1000), "inlined frames expand too far");
}

TEST_CASE("costs that overflow 64 bits are refused in every format") {
  constexpr std::uint64_t huge = INT64_MAX;
  std::string oprofile = read_file(source_file("tests/fuzz/seeds/oprofile/opreport"));
  const std::vector<std::string> files{
      fmt::format("a {0}\nb {0}\n", huge),
      fmt::format("a {0}\nb -{0}\n", huge),
      "a 18446744073709551616\n",
      fmt::format("events: Ir\nfn=a\n1 {0}\nfn=b\n1 {0}\n", huge),
      fmt::format("events: Ir\nfn=a\ncfn=b\ncalls=1 1\n1 {0}\ncfn=c\ncalls=1 1\n1 {0}\n", huge),
      fmt::format("events: Ir\nfn=a\ncfn=b\ncalls={0} 1\n1 1\ncfn=c\ncalls={0} 1\n1 1\ncfn=d\ncalls=2 1\n1 1\n", huge),
      "events: Ir\nfn=a\n1 18446744073709551616\n",
      repeated(fmt::format("app 1 1.000000: {} cycles: 10 f (/app)\n", huge), 2),
      pprof_tables(1) + pprof_sample(1, huge) + pprof_sample(2, huge),
      ByteWriter{}.put(8, {0, 3, 0, 1'000'000'000, 0, UINT32_MAX, 1, 16, 0, 1, 0}).bytes,
      replaced(oprofile, ">20<", fmt::format(">{}<", huge))};
  for (const std::string& file : files) {
    INFO(file.substr(0, 100));
    CHECK(contains(error_of(file), "64 bits"));
  }
}

TEST_CASE("a mangled name that stands for terabytes stays mangled") {
  // A tuple of two of the type before, which starts at the place that the letter gives.
  std::string rust = "_RIC1fTllE";
  constexpr std::string_view digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  for (std::size_t level = 0, start = 4; level < 60; ++level) {
    if (level == 1) CHECK(demangle(rust + "E") == "f::<(i32, i32), ((i32, i32), (i32, i32))>");
    const std::size_t place = std::exchange(start, rust.size() - 2) - 1;
    rust += fmt::format("TB{0}{1}_B{0}{1}_E", digits[place / 62], digits[place % 62]);
  }
  CHECK(demangle(rust + "E") == rust + "E");

  // Each expansion of the pack repeats those inside it.
  const auto packs = [](std::size_t depth) {
    return "_Z1fIJilcEEv" + repeated("DpPFvT_", depth) + std::string(depth, 'E');
  };
  CHECK(demangle(packs(1)) == "void f<int, long, char>(void (*)(int), void (*)(long), void (*)(char))");
  CHECK(demangle(packs(40)) == packs(40));
}

}  // namespace
}  // namespace proflens::test
