// random.h: a small seeded generator whose sequence is the same with every standard library.
#pragma once

#include <cstdint>
#include <random>

namespace proflens {

class Random {
 public:
  // The low bits of a linear congruential generator are poor, so only the high ones are used.
  std::uint32_t next32() { return static_cast<std::uint32_t>(engine_() >> 32); }
  // From 0 up to, but not including, 1.
  double fraction() { return next32() * 0x1p-32; }

 private:
  std::linear_congruential_engine<std::uint64_t, 6364136223846793005U, 1442695040888963407U, 0> engine_;
};

}  // namespace proflens
