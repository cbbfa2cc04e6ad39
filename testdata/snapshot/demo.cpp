// demo.cpp: the program in the version 1 snapshots. It uses no library, so that every frame is its own.
namespace demo {

// Valgrind reads the symbols only of a program that has initialised data.
volatile unsigned long sink = 1;

[[gnu::always_inline]] inline unsigned long mix(unsigned long value) {
  for (int round = 0; round < 500; ++round) value = value * 6364136223846793005UL + (value >> 33);
  return value;
}

[[gnu::noinline]] void hash(long items) {
  for (long item = 0; item < items; ++item) sink = mix(item);
}

[[gnu::noinline]] void descend(int depth) {
  hash(20000);
  if (depth > 1) descend(depth - 1);
  sink = depth;
}

}  // namespace demo

extern "C" [[noreturn]] void _start() {
  demo::descend(3);
  demo::hash(120000);
  // exit(0) on x86-64.
  asm volatile("syscall" : : "a"(60), "D"(0));
  __builtin_unreachable();
}
