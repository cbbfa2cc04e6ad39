// fuzz_test.cpp: the fuzz targets read their seeds, and survive each input that once broke them.
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "builders/catch.h"
#include "fuzz/seeds.h"
#include "fuzz/targets.h"
#include "readers/reading.h"

namespace proflens::fuzz {
namespace {

bool run(const Seed& seed, const Sandbox& sandbox) {
  const std::vector<Target> targets = all_targets();
  const auto target = std::ranges::find(targets, seed.target, &Target::name);
  REQUIRE(target != targets.end());
  // scripts/fuzz starts from these inputs.
  if (const char* corpus = std::getenv("PROFLENS_FUZZ_CORPUS")) {
    const std::filesystem::path folder = std::filesystem::path(corpus) / seed.target;
    std::filesystem::create_directories(folder);
    std::ofstream(folder / ("seed-" + seed.name), std::ios::binary) << seed.bytes;
  }
  return target->run(seed.bytes, sandbox);
}

TEST_CASE("every fuzz target has seeds, and reads them") {
  const Sandbox sandbox;
  const std::vector<Seed> seeds = all_seeds();
  for (const Target& target : all_targets()) CHECK(std::ranges::count(seeds, target.name, &Seed::target) > 0);
  for (const Seed& seed : seeds) {
    INFO(seed.target << "/" << seed.name);
    CHECK(run(seed, sandbox));
  }
}

TEST_CASE("the seeds of rare dialects hold what they were built to hold") {
  const std::vector<Seed> seeds = profile_seeds();
  const auto check = [&](const char* name, const char* event, const test::Stacks& stacks) {
    INFO(name);
    const Profile profile = test::read_bytes(std::ranges::find(seeds, name, &Seed::name)->bytes);
    CHECK(profile.metrics.front().name == event);
    CHECK(test::stacks_of(profile) == stacks);
  };
  check("pipe-simpleperf", "raw-retired", {{"draw", 1}});
  check("pipe-simpleperf-protobuf", "raw-retired", {{"draw", 1}});
  check("pipe-tracepoint", "net:receive", {{"bpf_prog_filter", 1}});
  check("java", "time", {{"App.main;App.run", 5'000'000}});
}

TEST_CASE("inputs that once broke a fuzz target no longer do") {
  const Sandbox sandbox;
  for (const Seed& input : stored_inputs("regressions")) {
    INFO(input.target << "/" << input.name);
    CHECK_NOTHROW(run(input, sandbox));
  }
}

}  // namespace
}  // namespace proflens::fuzz
