#include "builders/catch_runner.h"

int main(int argc, char** argv) { return proflens::test::run_tests(argc, argv); }
