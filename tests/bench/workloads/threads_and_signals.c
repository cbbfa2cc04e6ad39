// Threads, a forked child, a signal handler, the vdso and a library loaded late. Built with -DLIBRARY -shared, it is
// that library, and argv[1] of the program is its path.
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

static volatile long sink;

KEEP static void spin(int count) {
  while (count-- > 0) sink += count;
}

#ifdef LIBRARY
void late_work(void) {
  for (int round = 0; round < 20000; ++round) spin(50000);
  ++sink;
}
#else
KEEP static void on_alarm(int signal) {
  spin(400000);
  sink += signal;
}

KEEP static void odd(int depth);

KEEP static void even(int depth) {
  depth == 0 ? spin(20000) : odd(depth - 1);
  ++sink;
}

KEEP static void odd(int depth) {
  even(depth - 1);
  ++sink;
}

KEEP static void* work(void* unused) {
  struct timespec now;
  char text[64] = "some text";
  for (int round = 0; round < 40000; ++round) even(20);
  for (int round = 0; round < 5000000; ++round) clock_gettime(CLOCK_MONOTONIC, &now);
  for (int round = 0; round < 20000000; ++round) sink += (long)strlen(text + (sink & 1));
  return unused;
}

int main(int argc, char** argv) {
  signal(SIGALRM, on_alarm);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
  pthread_t threads[2];
  for (int at = 0; at < 2; ++at) pthread_create(&threads[at], NULL, work, NULL);
  if (fork() == 0) _exit(work(NULL) != NULL);
  for (int at = 0; at < 2; ++at) pthread_join(threads[at], NULL);
  wait(NULL);
  ((void (*)(void))dlsym(dlopen(argv[argc - 1], RTLD_NOW), "late_work"))();
  return 0;
}
#endif
