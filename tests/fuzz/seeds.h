// seeds.h: sound inputs for each fuzz target, from this project's own fixtures and builders.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace proflens::fuzz {

struct Seed {
  std::string target;
  std::string name;
  std::string bytes;
};

// Where a function of testdata/demo is, with its file mapped at 0x400000.
[[nodiscard]] std::uint64_t in_demo(std::string_view function);

[[nodiscard]] std::vector<Seed> perf_seeds();
// A file of each format and dialect.
[[nodiscard]] std::vector<Seed> profile_seeds();
// The same and more, for every target. Runs the compilers, which takes seconds.
[[nodiscard]] std::vector<Seed> all_seeds();
// The files under tests/fuzz/FOLDER/TARGET/.
[[nodiscard]] std::vector<Seed> stored_inputs(const std::string& folder);

}  // namespace proflens::fuzz
