// fuzz_main.cpp: libFuzzer's entry points. `--target=NAME` picks the target; without it, the names are listed.
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <iostream>

#include "fuzz/targets.h"
#include "support/bytes.h"

namespace {

using namespace proflens;

fuzz::Target target;
const fuzz::Sandbox* confining = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): the linker and libFuzzer fix these names.
extern "C" {

int __real_stat(const char* path, struct stat* status);

// The library opens a path only after stat() has called it a regular file, so this hides all outside the sandbox.
int __wrap_stat(const char* path, struct stat* status) {
  if (!confining || confining->holds(path)) return __real_stat(path, status);
  errno = ENOENT;
  return -1;
}

int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const std::span<char*> words(*arguments, *count);
  for (const fuzz::Target& known : fuzz::all_targets()) {
    if (std::ranges::count(words, "--target=" + std::string(known.name)) != 0) target = known;
  }
  if (target.run) return 0;
  for (const fuzz::Target& known : fuzz::all_targets()) std::cout << known.name << '\n';
  std::exit(*count == 1 ? 0 : 2);
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const fuzz::Sandbox sandbox;
  confining = &sandbox;
  target.run(as_text({data, size}), sandbox);
  confining = nullptr;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
