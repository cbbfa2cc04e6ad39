/* own_sigprof.c: a busy program whose watchdog takes SIGPROF, so that its gmon.out has calls but no time. */
#include <signal.h>

static volatile sig_atomic_t heartbeats;
volatile long sink;

static void on_heartbeat(int number) { heartbeats += number > 0; }

__attribute__((noinline)) void start_watchdog(void) {
  struct sigaction action = {.sa_handler = on_heartbeat, .sa_flags = SA_RESTART};
  sigaction(SIGPROF, &action, 0);
}

__attribute__((noinline)) void filter_block(void) {
  for (int sample = 0; sample < 100000; sample++) sink += sample;
}

int main(void) {
  start_watchdog();
  for (int block = 0; block < 1000; block++) filter_block();
  return 0;
}
