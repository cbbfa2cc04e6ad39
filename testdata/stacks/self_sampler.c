// self_sampler.c: samples its own registers and stack as perf would, with no privileges, also under qemu-user.
// It writes `maps`, and `samples`: for each, the registers in perf's order, a size, and that much of the stack.
#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))
// Keeps the call before it from becoming a jump.
#define AFTER_CALL() (++sink)

enum { wanted = 1500, register_slots = 33, stack_bytes = 1 << 15 };

static struct sample {
  uint64_t registers[register_slots];
  uint64_t size;
  char stack[stack_bytes];
} samples[wanted];
static volatile int taken;
static volatile unsigned long sink;
static char coroutine_stack[stack_bytes] __attribute__((aligned(16)));
static char handler_stack[1 << 17];
static char* stack_top;

static void take_sample(int signal, siginfo_t* info, void* context) {
  if (taken == wanted) return;
  const mcontext_t* machine = &((ucontext_t*)context)->uc_mcontext;
  uint64_t* slots = samples[taken].registers;
#if defined(__x86_64__)
  static const int order[] = {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_RIP};
  for (int at = 0; at < 9; ++at) slots[at] = machine->gregs[order[at]];
  for (int at = 0; at < 8; ++at) slots[16 + at] = machine->gregs[REG_R8 + at];
  char* bottom = (char*)slots[7];
#elif defined(__i386__)
  static const int order[] = {REG_EAX, REG_EBX, REG_ECX, REG_EDX, REG_ESI, REG_EDI, REG_EBP, REG_ESP, REG_EIP};
  for (int at = 0; at < 9; ++at) slots[at] = (uint32_t)machine->gregs[order[at]];
  char* bottom = (char*)(uintptr_t)slots[7];
#elif defined(__aarch64__)
  memcpy(slots, machine->regs, 31 * 8);
  slots[31] = machine->sp;
  slots[32] = machine->pc;
  char* bottom = (char*)machine->sp;
#else
  for (int at = 0; at < 16; ++at) slots[at] = (&machine->arm_r0)[at];
  char* bottom = (char*)machine->arm_sp;
#endif
  const size_t into_coroutine = bottom - coroutine_stack;
  const size_t size = into_coroutine < stack_bytes ? stack_bytes - into_coroutine : (size_t)(stack_top - bottom);
  if (size > stack_bytes) return;
  memcpy(samples[taken].stack, bottom, size);
  samples[taken++].size = size;
}

KEEP void spin(int count) {
  while (count-- > 0) sink += count;
}

KEEP void small_frame(void) {
  spin(3);
  AFTER_CALL();
}

KEEP void large_frame(void) {
  volatile char room[600];
  room[sink % sizeof room] = 1;
  small_frame();
  AFTER_CALL();
}

KEEP void sized_at_run_time(int bytes) {
  volatile char room[bytes];
  room[0] = 1;
  large_frame();
  sink += room[0];
}

KEEP void realigned(void) {
  volatile char room[64] __attribute__((aligned(64)));
  room[0] = 1;
  sized_at_run_time(24 + sink % 64);
  sink += room[0];
}

KEEP void recursive(int depth) {
  depth == 0 ? realigned() : recursive(depth - 1);
  AFTER_CALL();
}

KEEP void tail_called(void) {
  spin(10);
  AFTER_CALL();
}

KEEP void tail_calling(void) {
  AFTER_CALL();
  tail_called();
}

KEEP void called_by_pointer(void) {
  tail_calling();
  AFTER_CALL();
}

static void (*volatile pointer)(void) = called_by_pointer;

KEEP void own_code(void) {
  for (int round = 0; round < 300; ++round) {
    recursive(3);
    pointer();
  }
}

KEEP int compare(const void* left, const void* right) { return *(const int*)left - *(const int*)right; }

KEEP void through_library(void) {
  static int values[200];
  for (int at = 0; at < 200; ++at) values[at] = rand();
  qsort(values, 200, sizeof *values, compare);
  AFTER_CALL();
}

KEEP void on_signal(int signal) {
  spin(20000);
  AFTER_CALL();
}

KEEP void signalled(void) {
  raise(SIGUSR1);
  AFTER_CALL();
}

#if defined(__aarch64__) || defined(OWN_TRAMPOLINE)
// qemu keeps AArch64's trampoline in no file, where a kernel has it in the vdso. On x86-64, this is how musl does it.
void trampoline(void);
#if defined(__aarch64__)
__asm__(".text\n.balign 4\nnop\ntrampoline: mov x8, #139\nsvc #0");
#else
__asm__(".text\nnop\ntrampoline: mov $15, %rax\nsyscall");
#endif

static void install_handler(void) {
  const unsigned long has_restorer = 0x04000000;
  const unsigned long action[] = {(unsigned long)on_signal, has_restorer, (unsigned long)trampoline, 0};
  syscall(SYS_rt_sigaction, SIGUSR1, action, NULL, 8);
}
#else
static void install_handler(void) { signal(SIGUSR1, on_signal); }
#endif

static ucontext_t main_context, coroutine_context;

KEEP void coroutine(void) {
  while (taken < wanted) own_code();
}

int main(int argc, char** argv) {
  stack_top = (char*)argv;
  const char* mode = argv[1];
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
  sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART},
            NULL);
  install_handler();
  getcontext(&coroutine_context);
  coroutine_context.uc_stack = (stack_t){.ss_sp = coroutine_stack, .ss_size = sizeof coroutine_stack};
  coroutine_context.uc_link = &main_context;
  makecontext(&coroutine_context, coroutine, 0);

  setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
  if (mode[0] == 'c') swapcontext(&main_context, &coroutine_context);
  while (taken < wanted) mode[0] == 'l' ? through_library() : mode[0] == 's' ? signalled() : own_code();
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);

  FILE* out = fopen("samples", "w");
  for (int at = 0; at < wanted; ++at) fwrite(&samples[at], 8 * (register_slots + 1) + samples[at].size, 1, out);
  FILE* maps = fopen("/proc/self/maps", "r");
  FILE* copy = fopen("maps", "w");
  for (int character; (character = getc(maps)) != EOF;) putc(character, copy);
  return 0;
}
