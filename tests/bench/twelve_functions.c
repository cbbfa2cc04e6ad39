// twelve_functions.c: twelve functions of equal cost, for diff_checks.sh. Its argument is the number of turns each
// takes.
#include <stdlib.h>

// Percentages of the usual work: of f7, and of all.
#ifndef ONE
#define ONE 100
#endif
#ifndef ALL
#define ALL 100
#endif

volatile unsigned long sink;

#define DEFINE(number, percent)                                               \
  __attribute__((noinline)) void f##number(long steps) {                      \
    unsigned long value = number;                                             \
    for (long left = steps * (percent) / 100 * ALL / 100; left > 0; --left) { \
      value = value * 6364136223846793005UL + number;                         \
      __asm__ volatile("" : "+r"(value));                                     \
    }                                                                         \
    sink = value;                                                             \
  }

#ifdef AS_CLONE
void f7(long steps) __asm__("f7.isra.0");
#endif

// clang-format off
DEFINE(1, 100) DEFINE(2, 100) DEFINE(3, 100) DEFINE(4, 100) DEFINE(5, 100) DEFINE(6, 100)
DEFINE(7, ONE) DEFINE(8, 100) DEFINE(9, 100) DEFINE(10, 100) DEFINE(11, 100) DEFINE(12, 100)

int main(int argc, char** argv) {
  void (*const functions[])(long) = {f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11, f12};
  const long turns = argc > 1 ? atol(argv[1]) : 1;
  for (long call = 0; call < 12 * turns; ++call) functions[call % 12](21000000 / turns);
  return 0;
}
// clang-format on
