// call_site_test.cpp: many return addresses are checked on copies of the code, with the same result as one at a time.
#include "binary/call_site.h"

#include <algorithm>

#include "binary/binary_finder.h"
#include "builders/catch.h"
#include "builders/scratch.h"

namespace proflens::test {
namespace {

TEST_CASE_METHOD(Scratch, "the calls before many addresses are those before each, also once the file is replaced") {
  write("a.c",
        "#include <stdio.h>\nint main(int count, char** words) { return printf(*words, count) + puts(*words); }");
  run("gcc -O1 -static a.c -o a && gcc -O0 -static a.c -o other");
  const auto binary = BinaryFinder({}, path("a")).open(path("a"));
  if (GENERATE(false, true)) run("mv other a");

  // Dense and sparse stretches, from before the code to behind it.
  const Section& text = *binary->image().section(".text");
  std::vector<Address> addresses;
  for (Address at = text.address - 0x3000; at < text.address + text.size + 0x3000;
       at = at + (at.value % 20000 == 0 ? 3001 : 1))
    addresses.push_back(at);
  const std::vector<std::optional<Transfer>> calls = calls_before(*binary, addresses);

  const auto fields = [](const std::optional<Transfer>& call) {
    return call ? std::tuple(call->target, call->address, call->start)
                : std::tuple<Transfer::Target, Address, Address>();
  };
  CHECK(std::ranges::equal(calls, addresses, {}, fields, [&](Address at) { return fields(call_before(*binary, at)); }));
  CHECK(std::ranges::count(calls, true, &std::optional<Transfer>::has_value) > 500);
}

}  // namespace
}  // namespace proflens::test
