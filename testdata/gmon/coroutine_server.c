/* coroutine_server.c: a server of makecontext coroutines. With no argument it never ends, and so writes no gmon.out.
   With a number of milliseconds, it returns from main after that much CPU time. */
#include <stdlib.h>
#include <time.h>
#include <ucontext.h>

enum { connections = 4, stack_size = 1 << 16 };

static ucontext_t scheduler;
static ucontext_t coroutines[connections];
static char stacks[connections][stack_size];
volatile long sink;

void parse_request(void) {
  for (int byte = 0; byte < 200000; byte++) sink += byte;
}

void send_reply(void) {
  for (int byte = 0; byte < 100000; byte++) sink += byte;
}

void serve_connection(int connection) {
  for (;;) {
    parse_request();
    send_reply();
    swapcontext(&coroutines[connection], &scheduler);
  }
}

void start_connection(int connection) {
  ucontext_t* coroutine = &coroutines[connection];
  getcontext(coroutine);
  coroutine->uc_stack.ss_sp = stacks[connection];
  coroutine->uc_stack.ss_size = stack_size;
  makecontext(coroutine, (void (*)(void))serve_connection, 1, connection);
}

int main(int argc, char** argv) {
  for (int connection = 0; connection < connections; connection++) start_connection(connection);
  for (int turn = 0; argc < 2 || clock() < atol(argv[1]) * (CLOCKS_PER_SEC / 1000); turn++) {
    swapcontext(&scheduler, &coroutines[turn % connections]);
  }
  return 0;
}
