// Runs for argv[1] seconds: two kinds of request go down twenty layers of 300 bytes each, into shared leaf code.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <numeric>

static volatile unsigned sink;

[[gnu::noinline]] static void mix(std::array<unsigned, 72>& state, int rounds) {
  while (rounds-- > 0) std::partial_sum(state.begin(), state.end(), state.begin());
  sink = state.back();
}

template <int depth>
[[gnu::noinline]] static void layer(unsigned seed) {
  std::array<unsigned, 72> state;
  std::iota(state.begin(), state.end(), seed);
  mix(state, depth == 0 ? 300 : 20);
  if constexpr (depth > 0) layer<depth - 1>(state[1]);
  sink = state[2];
}

[[gnu::noinline]] static void upload() {
  layer<20>(sink);
  sink = 1;
}

[[gnu::noinline]] static void download() {
  layer<17>(sink);
  sink = 2;
}

int main(int argc, char** argv) {
  while (std::clock() < std::atof(argv[argc - 1]) * CLOCKS_PER_SEC) {
    for (int request = 0; request < 100; ++request) request % 3 == 0 ? upload() : download();
  }
}
