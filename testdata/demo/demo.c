// demo.c: evaluates and sorts generated expressions. It has mutual recursion, plain recursion and inlining.
#include "../freestanding.h"

enum { text_size = 1 << 16, value_count = 512 };

static char text[text_size];
static char* cursor;
static unsigned long seed = 1;
static long values[value_count];

static inline unsigned next_random(unsigned bound) {
  seed = seed * 6364136223846793005UL + 1442695040888963407UL;
  return (unsigned)(seed >> 33) % bound;
}

KEEP static void generate(int depth) {
  if (depth == 0 || next_random(8) == 0) {
    for (unsigned digits = 1 + next_random(6); digits > 0; --digits) *cursor++ = (char)('1' + next_random(9));
    return;
  }
  *cursor++ = '(';
  generate(depth - 1);
  *cursor++ = next_random(2) ? '+' : '*';
  generate(depth - 1);
  *cursor++ = ')';
}

static inline int is_digit(char character) { return character >= '0' && character <= '9'; }

KEEP static long parse_number(void) {
  long number = 0;
  while (is_digit(*cursor)) number = number * 10 + (*cursor++ - '0');
  return number;
}

KEEP static long parse_sum(void);

KEEP static long parse_factor(void) {
  if (*cursor != '(') return parse_number() % 1009;
  ++cursor;
  const long value = parse_sum();
  ++cursor;
  return value;
}

KEEP static long parse_product(void) {
  long product = parse_factor();
  while (*cursor == '*') {
    ++cursor;
    product = product * parse_factor() % 1009;
  }
  return product;
}

KEEP static long parse_sum(void) {
  long sum = parse_product();
  while (*cursor == '+') {
    ++cursor;
    sum += parse_product();
  }
  return sum;
}

KEEP static void sort_values(void) {
  for (int pass = 0; pass < 8 * value_count; ++pass) {
    for (int at = 1; at < value_count; ++at) {
      if (values[at - 1] <= values[at]) continue;
      const long larger = values[at - 1];
      values[at - 1] = values[at];
      values[at] = larger;
    }
  }
}

int main(void) {
  for (int round = 0; round < 90; ++round) {
    for (int at = 0; at < value_count; ++at) {
      cursor = text;
      generate(7);
      *cursor = 0;
      cursor = text;
      values[at] = parse_sum();
    }
    sort_values();
  }
  return 0;
}
