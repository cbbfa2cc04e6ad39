// catch_runner.h: runs the test cases linked into this program.
#pragma once

namespace proflens::test {

int run_tests(int argc, char** argv);

}  // namespace proflens::test
