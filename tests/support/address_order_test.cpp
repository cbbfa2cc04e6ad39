// address_order_test.cpp: the radix sort and the index agree with the standard sort and search.
#include "support/address_order.h"

#include <random>

#include "builders/catch.h"

namespace proflens::test {
namespace {

using Row = std::pair<Address, std::size_t>;

// From repeated addresses to ones that fill all 64 bits.
std::vector<Row> random_rows(std::mt19937_64& random) {
  const std::uint64_t base = random();
  const std::uint64_t mask = UINT64_MAX >> random() % 64;
  std::vector<Row> rows(random() % 300);
  for (std::size_t index = 0; index < rows.size(); ++index) rows[index] = {Address(base ^ (random() & mask)), index};
  return rows;
}

TEST_CASE("sorting and searching by address match the standard algorithms") {
  std::mt19937_64 random(GENERATE(range(0, 200)));
  std::vector<Row> rows = random_rows(random);
  std::vector<Row> expected = rows;
  std::ranges::stable_sort(expected, {}, &Row::first);
  sort_by_address(rows, &Row::first);
  REQUIRE((rows == expected));

  const auto address_of = [&](std::size_t row) { return rows.at(row).first; };
  const AddressIndex index(rows.size(), address_of);
  std::vector<Address> asked{Address(0), Address(UINT64_MAX), Address(random())};
  for (const Row& row : rows) asked.insert(asked.end(), {row.first - 1, row.first, row.first + 1});
  CHECK(std::ranges::all_of(asked, [&](Address address) {
    const std::size_t count = std::ranges::upper_bound(rows, address, {}, &Row::first) - rows.begin();
    return index.rows_up_to(address, address_of) == count;
  }));
}

TEST_CASE("an index of rows that are out of order stays inside the table") {
  std::mt19937_64 random(GENERATE(range(0, 50)));
  const std::vector<Row> rows = random_rows(random);
  const auto address_of = [&](std::size_t row) { return rows.at(row).first; };
  const AddressIndex index(rows.size(), address_of);
  CHECK(std::ranges::all_of(rows,
                            [&](const Row& row) { return index.rows_up_to(row.first, address_of) <= rows.size(); }));
}

}  // namespace
}  // namespace proflens::test
