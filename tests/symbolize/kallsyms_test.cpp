// kallsyms_test.cpp: a list in order is read in pieces, and must give the same symbols as one that is read whole.
#include "symbolize/kallsyms.h"

#include <fmt/format.h>

#include <random>

#include "builders/catch.h"

namespace proflens::test {
namespace {

std::string described(const SymbolTable& table, Address address) {
  const Symbol* symbol = table.find(address);
  return symbol ? fmt::format("{:x} {:x} {}", symbol->start.value, symbol->end.value, symbol->name()) : "none";
}

TEST_CASE("kallsyms names each address alike, whether or not its lines are in order") {
  std::mt19937_64 random(GENERATE(range(0, 20)));
  const std::uint64_t first = GENERATE(0xc0001000ULL, 0xffffffff81000000ULL);
  std::string in_order;
  std::uint64_t address = first;
  for (int line = 0; line < 400; ++line, address += random() % 3 * 4) {
    constexpr std::array prefixes{"", "", "", "_", "__", "__pfx_", "$x."};
    in_order +=
        fmt::format("{:x} {} {}f{}\n", address, "tTtWdb"[random() % 6], prefixes.at(random() % prefixes.size()), line);
    if (random() % 50 == 0) in_order += fmt::format("{:x} t in_module\t[driver]\n", first + 0x100000 + line);
  }
  const std::string out_of_order = in_order + fmt::format("{:x} d stray\n", first - 8);

  const Kallsyms in_pieces(in_order, nullptr);
  const Kallsyms whole(out_of_order, nullptr);
  REQUIRE(whole.part("")->symbols->symbols().size() > 50);
  std::vector<std::string> found, expected;
  for (Address asked(first - 4); asked < Address(address + 8); asked = asked + 4) {
    found.push_back(described(*in_pieces.part("")->symbols, asked));
    expected.push_back(described(*whole.part("")->symbols, asked));
  }
  CHECK(found == expected);
}

}  // namespace
}  // namespace proflens::test
