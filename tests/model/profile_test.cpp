// profile_test.cpp: interning, invariants and the text of costs.
#include <random>

#include "builders/catch.h"
#include "builders/drawn_profile.h"
#include "model/invariants.h"
#include "model/profile_builder.h"

namespace proflens::test {
namespace {

TEST_CASE("a prefix tree interns like an ordered map") {
  std::mt19937 random(1);
  PrefixTree<StackId, std::uint32_t> tree;
  std::map<std::pair<StackId, std::uint32_t>, StackId> reference;
  int differences = 0;
  for (int step = 0; step < 30000; ++step) {
    const StackId parent = step % 9 == 0 ? StackId() : StackId(random() % tree.size());
    const std::uint32_t label = random() % 6;
    const StackId expected = reference.try_emplace({parent, label}, StackId(reference.size())).first->second;
    differences += tree.child(parent, label) != expected;
  }
  CHECK(differences == 0);
}

TEST_CASE("functions of one name stay apart by module and file") {
  Profile profile = draw_stacks("main;parse 1");
  ProfileBuilder builder(profile);
  CHECK(builder.function("parse") == id_of(profile, "parse"));
  const FunctionId in_file = builder.function("parse", {}, builder.file("a.c"));
  CHECK(in_file != builder.function("parse", {}, builder.file("b.c")));
  CHECK(in_file == builder.function("parse", {}, builder.file("a.c")));
  CHECK(profile.functions.size() == 4);
}

TEST_CASE("broken invariants are errors that name the source") {
  Profile profile = draw_stacks("main 1 \n main;parse 2");
  CHECK(profile.metrics.front().total == 3);
  SECTION("a dangling id") {
    profile.samples[0].stack = StackId(7);
    CHECK_THROWS_WITH(check_and_total(profile), "drawn: inconsistent profile: a sample has no such stack");
  }
  SECTION("overflow") {
    profile.samples[0].weight = INT64_MAX;
    CHECK_THROWS_WITH(check_and_total(profile), "drawn: the costs add up to more than 64 bits can hold");
  }
}

TEST_CASE("the kernel and its modules are known by their paths") {
  for (const char* path : {"[kernel.kallsyms]", "/boot/vmlinux-6.1"}) {
    CHECK(is_kernel_image(path));
    CHECK(is_kernel_code(path));
  }
  for (const char* path : {"/lib/modules/6.1/ext4.ko", "/lib/modules/6.1/dm-mod.ko.xz"}) {
    CHECK_FALSE(is_kernel_image(path));
    CHECK(is_kernel_code(path));
  }
  for (const char* path : {"", "[vdso]", "/opt/org.kotlin.so", "/vmlinux/app"}) CHECK_FALSE(is_kernel_code(path));
}

TEST_CASE("costs are printed in their unit") {
  CHECK(plain_cost(334618, {.decimals = 3}) == "334.618");
  CHECK(plain_cost(-50, {.decimals = 3}) == "-0.05");
  CHECK(plain_cost(2000, {.decimals = 3}) == "2");
  CHECK(readable_cost(-1234567, {}) == "-1,234,567");
  CHECK(readable_cost(1'205'000'001, {.unit = "ns"}) == "1.21 s");
  CHECK(readable_share(1, 3) == "33.33%");
  CHECK(readable_share(0, 0) == "-");
}

}  // namespace
}  // namespace proflens::test
