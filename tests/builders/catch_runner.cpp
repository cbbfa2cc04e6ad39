// catch_runner.cpp: the one copy of Catch2's implementation.
#define CATCH_CONFIG_RUNNER
#include "builders/catch_runner.h"

#include "builders/catch.h"

namespace proflens::test {

int run_tests(int argc, char** argv) { return Catch::Session().run(argc, argv); }

}  // namespace proflens::test
