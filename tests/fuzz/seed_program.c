// seed_program.c: a little of everything that ELF, DWARF and unwind tables describe, in a few kilobytes.
int puts(const char* text);
volatile int sink;

static inline __attribute__((always_inline)) void innermost(int x) { sink = sink + x; }

static inline __attribute__((always_inline)) void inlined(int count) {
  for (int i = 0; i < count; ++i) innermost(i);
}

__attribute__((noinline)) static int leaf(int x) { return x * sink; }

__attribute__((noinline)) int tail(int x) { return leaf(x + 1); }

__attribute__((noinline)) int aligned_frame(int size) {
  __attribute__((aligned(64))) char fixed[300] = {0};
  char* varying = (char*)__builtin_alloca(size);
  varying[0] = 0;
  return puts(fixed) + puts(varying);
}

int (*volatile pointer)(int) = tail;

int main(void) {
  inlined(tail(sink));
  if (__builtin_expect(sink > 9, 0)) __builtin_trap();
  return aligned_frame(pointer(sink)) + 1;
}
