/* check_config.c: a short-lived tool, whose gmon.out is left in the server's folder. */
volatile long sink;

void check_key(int key) { sink += key; }

void check_section(int section) {
  for (int key = 0; key < 8; key++) check_key(section + key);
}

int main(void) {
  for (int section = 0; section < 4; section++) check_section(section);
  return 0;
}
