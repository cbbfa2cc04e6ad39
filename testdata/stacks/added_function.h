// added_function.h: one more function, which moves the code after it.
int added_function(int value) { return value * value / 7 + 3; }
