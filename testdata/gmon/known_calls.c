/* known_calls.c: call counts that are known in advance, and nearly all the time in a function that GCC clones. */
#include <stdlib.h>

#define KEEP __attribute__((noinline))

struct job {
  long rounds;
  long unused[4];
};

volatile long sink;

/* 3,000 calls: two from each middle(), and one from each pass of main(). */
KEEP void leaf(void) { sink++; }

/* 1,000 calls. */
KEEP void middle(void) {
  leaf();
  leaf();
  sink++;
}

/* 10 calls. Only one member of the argument is used, so at -O2 this becomes hot.isra.0. */
static KEEP void hot(const struct job* job) {
  for (long round = 0, rounds = job->rounds; round < rounds; round++) sink += round;
}

KEEP int is_odd(int number);

/* 51 calls, and 50 of is_odd(). */
KEEP int is_even(int number) {
  int even = number == 0 || is_odd(number - 1);
  sink++;
  return even;
}

KEEP int is_odd(int number) {
  int odd = number != 0 && is_even(number - 1);
  sink++;
  return odd;
}

int main(int argc, char** argv) {
  struct job job = {.rounds = argc > 1 ? atol(argv[1]) : 1};
  for (int pass = 0; pass < 1000; pass++) {
    middle();
    leaf();
  }
  for (int pass = 0; pass < 10; pass++) hot(&job);
  return !is_even(100);
}
