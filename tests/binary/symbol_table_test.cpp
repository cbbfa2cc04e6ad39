// symbol_table_test.cpp: the names and ranges that come from the symbol tables of real binaries.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "binary/binary_finder.h"
#include "builders/catch.h"
#include "builders/scratch.h"

namespace proflens::test {
namespace {

std::string name_at(const SymbolTable& table, Address address) {
  const Symbol* symbol = table.find(address);
  return symbol ? std::string(symbol->name()) : "";
}

std::shared_ptr<const Binary> open_binary(const std::string& path) { return BinaryFinder({}, path).open(path); }

Address only_address(const Binary& binary, std::string_view name) {
  const std::vector<Address> addresses = binary.addresses_of(name);
  REQUIRE(addresses.size() == 1);
  return addresses.front();
}

// The target of each call in a function, in order, by LLVM's disassembler.
std::vector<Address> calls_in(const Scratch& scratch, const std::string& file, const std::string& function) {
  std::istringstream targets(
      scratch.run(fmt::format(R"(llvm-objdump-19 --mattr=+v7 --no-show-raw-insn --disassemble-symbols={} {} | )"
                              R"(awk '$2 ~ /^(call[lq]?|bl|blx)$/ && $3 ~ /^0x/ && $4 !~ /pc_thunk/ {{ print $3 }}')",
                              function, file)));
  std::vector<Address> addresses;
  for (std::uint64_t target = 0; targets >> std::hex >> target;) addresses.emplace_back(target);
  return addresses;
}

constexpr std::string_view calls_libraries = R"(
int puts(const char*); int atoi(const char*); int getpid(void);
static int plain(void) { return 1; }
static void* resolve(void) { void* volatile opaque = plain; return opaque; }
static int chosen(void) __attribute__((ifunc("resolve")));
int (*volatile taken)(void);
int main(void) { taken = getpid; int sum = puts("a"); sum += atoi("1"); sum += getpid(); return sum + chosen(); }
)";

}  // namespace

TEST_CASE("an address outside every symbol has none") {
  const SymbolTable table({{Address(0x40), Address(0x80), "outer"},
                           {Address(0x10), Address(0x18), "first"},
                           {Address(0x10), Address(0x20), "alias"},
                           {Address(0x50), Address(0x60), "inner"},
                           {Address(0x30), Address(0x30), "sizeless"}},
                          nullptr);
  const std::pair<int, const char*> expected[] = {{0xf, ""},       {0x10, "first"},    {0x17, "first"}, {0x18, ""},
                                                  {0x2f, ""},      {0x3f, "sizeless"}, {0x4f, "outer"}, {0x50, "inner"},
                                                  {0x60, "outer"}, {0x80, ""}};
  for (const auto& [address, name] : expected) CHECK(name_at(table, Address(address)) == name);
}

TEST_CASE("each call into a library lands on the start of a stub with its name") {
  const std::string compiler = GENERATE(
      "gcc", "gcc -no-pie -fno-pie", "gcc -fcf-protection -Wl,-z,ibtplt", "gcc -Wl,-z,now", "gcc -fuse-ld=mold",
      "clang-19 -fuse-ld=lld", "clang-19 -fuse-ld=lld -fcf-protection -Wl,-z,force-ibt", "i686-linux-gnu-gcc",
      "i686-linux-gnu-gcc -no-pie -fno-pie", "i686-linux-gnu-gcc -B.", "aarch64-linux-gnu-gcc",
      "aarch64-linux-gnu-gcc -no-pie -Wl,-z,force-bti,-z,pac-plt", "aarch64-linux-gnu-gcc -B.",
      "clang-19 --target=aarch64-linux-gnu -fuse-ld=lld", "arm-linux-gnueabihf-gcc", "arm-linux-gnueabihf-gcc -B.",
      "clang-19 --target=arm-linux-gnueabihf -fuse-ld=lld", "powerpc-linux-gnu-gcc -no-pie -fno-pie");
  CAPTURE(compiler);
  const Scratch scratch;
  scratch.write("a.c", calls_libraries);
  // -B. makes a cross compiler link with mold.
  scratch.run(fmt::format("ln -s $(command -v mold) ld && {} -O1 -fno-builtin a.c -o a", compiler));
  const auto binary = open_binary(scratch.path("a"));

  std::vector<std::string> names;
  for (const Address target : calls_in(scratch, "a", "main")) {
    const Symbol* stub = binary->symbols().find(target);
    names.emplace_back(stub && stub->is_plt_stub && stub->start == target ? stub->name() : "?");
  }
  CHECK(names == std::vector<std::string>{"puts@plt", "atoi@plt", "getpid@plt", "chosen@plt"});
  CHECK(
      std::ranges::none_of(binary->symbols().symbols(), [](const Symbol& symbol) { return symbol.name()[0] == '$'; }));
  CHECK(binary->imports("puts"));
  CHECK(!binary->imports("main"));
  CHECK(binary->is_indirect_function("chosen"));
  CHECK(!binary->is_indirect_function("main"));
  CHECK(binary->image().is_program());
}

TEST_CASE("PowerPC's position-independent stubs and function descriptors") {
  const Scratch scratch;
  scratch.write("a.c", calls_libraries);
  scratch.run("powerpc-linux-gnu-gcc -O1 -fno-builtin -fPIE -pie a.c -o a");
  std::set<std::string> names;
  for (const Address target : calls_in(scratch, "a", "main")) {
    names.insert(name_at(open_binary(scratch.path("a"))->symbols(), target));
  }
  CHECK(names.contains("puts@plt"));

  scratch.write("b.c", "int twice(int x) { return 2 * x; }");
  scratch.run("clang-19 --target=powerpc64-linux-gnu -c b.c && powerpc-linux-gnu-ld -m elf64ppc -e twice b.o -o b");
  const auto binary = open_binary(scratch.path("b"));
  CHECK(name_at(binary->symbols(), binary->image().section(".text")->address + 4) == "twice");
}

TEST_CASE("Thumb functions start at even addresses, and mapping symbols name nothing") {
  const Scratch scratch;
  scratch.write("a.c", R"(__attribute__((target("arm"))) int wide(int x) { return x + 0x12345678; }
                          int main(int count, char** words) { return wide(count) + *words[0]; })");
  scratch.run("arm-linux-gnueabihf-gcc -mthumb a.c -o a");
  const auto binary = open_binary(scratch.path("a"));
  const Address main = only_address(*binary, "main");
  CHECK(main.value + 1 == std::stoul(scratch.run("readelf -sW a | awk '$8 == \"main\" { print $2 }'"), nullptr, 16));
  CHECK(binary->symbols().find(main)->is_thumb);
  CHECK(!binary->symbols().find(only_address(*binary, "wide"))->is_thumb);
  for (const Symbol& symbol : binary->symbols().symbols()) CHECK(!symbol.name().starts_with('$'));
}

TEST_CASE("of several aliases, the one that programmers write is shown") {
  const Scratch scratch;
  scratch.write("a.c", R"(
    int __libc_take(int x) { return x + 1; }
    int take(int) __attribute__((weak, alias("__libc_take")));
    static int __GI_take(int) __attribute__((used, alias("__libc_take")));
    int give(int x) { return x + 2; }
    __asm__(".symver give, gv@OLD");
    __attribute__((noipa)) static int secret(int x) { return x * 3; }
    int last(int x) { return secret(x); }
    __asm__(".text; .type bare, @function; bare: nop; label: nop; .type sized, @function;"
            "sized: nop; inside: ret; .size sized, 2"); )");
  scratch.write("versions", "OLD {}; NEW { global: *; };");
  scratch.run("gcc -O0 -shared -fPIC -Wl,--version-script=versions a.c -o full.so && strip full.so -o bare.so");
  const auto full = open_binary(scratch.path("full.so"));
  const auto stripped =
      BinaryFinder({}, "/none/profile").open(scratch.write("else/bare.so", read_file(scratch.path("bare.so"))));
  for (const auto& binary : {full, stripped}) {
    CHECK(name_at(binary->symbols(), only_address(*full, "__libc_take")) == "take");
    CHECK(name_at(binary->symbols(), only_address(*full, "gv")) == "give");
    CHECK(!binary->image().is_program());
  }
  const Address secret = only_address(*full, "secret");
  CHECK(full->symbols().find(secret)->file() == "a.c");
  CHECK(name_at(full->symbols(), only_address(*full, "bare")) == "bare");
  CHECK(name_at(full->symbols(), only_address(*full, "inside")) == "sized");
  CHECK(full->has_full_symbols());
  CHECK(!stripped->has_full_symbols());
  CHECK(name_at(stripped->symbols(), secret).empty());

  scratch.run(
      "objcopy --only-keep-debug full.so mini && xz mini && "
      "objcopy --add-section .gnu_debugdata=mini.xz bare.so else/mini.so");
  CHECK(name_at(open_binary(scratch.path("else/mini.so"))->symbols(), secret) == "secret");
}

}  // namespace proflens::test
