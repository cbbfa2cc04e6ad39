// address_order.h: sorts and searches the rows of large tables by address, without comparing them pairwise.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <numeric>
#include <vector>

#include "support/address.h"
#include "support/prefetch.h"

namespace proflens {

// Stable. A radix sort, which takes a third of the time of Boost's spreadsort on a library's symbols.
template <class Row, class AddressOf>
void sort_by_address(std::vector<Row>& rows, AddressOf address_of) {
  if (std::ranges::is_sorted(rows, {}, address_of)) return;
  const auto [lowest, highest] = std::ranges::minmax(rows, {}, address_of);
  const Address base = std::invoke(address_of, lowest);
  const int width = std::bit_width(std::invoke(address_of, highest) - base);
  constexpr int digit_bits = 9;
  std::vector<Row> moved(rows.size());
  for (int shift = 0; shift < width; shift += digit_bits) {
    const auto digit = [&](const Row& row) {
      return ((std::invoke(address_of, row) - base) >> shift) % (1 << digit_bits);
    };
    std::array<std::uint32_t, 1 << digit_bits> next{};
    for (const Row& row : rows) ++next[digit(row)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    for (const Row& row : rows) moved[next[digit(row)]++] = row;
    rows.swap(moved);
  }
}

// Narrows a search of sorted rows to a few. A binary search of them all would miss the cache at most of its steps.
// Each function takes address_of(row), for the same table. Rows out of order give wrong rows, but none out of range.
class AddressIndex {
 public:
  AddressIndex() = default;

  template <class AddressOf>
  AddressIndex(std::size_t rows, AddressOf address_of) {
    if (rows == 0) return;
    lowest_ = address_of(0);
    const std::uint64_t span = address_of(rows - 1) - lowest_;
    constexpr std::size_t rows_per_bucket = 4;
    shift_ = std::min<int>(63, std::bit_width(span / (rows / rows_per_bucket + 1)));
    first_rows_.assign((span >> shift_) + 2, 0);
    for (std::size_t row = 0; row < rows; ++row) first_rows_[bucket_of(address_of(row)) + 1] = row + 1;
    std::partial_sum(first_rows_.begin(), first_rows_.end(), first_rows_.begin(), std::ranges::max);
  }

  void prepare(Address address) const { prefetch(&first_rows_[bucket_of(address)], 0); }
  // Where a search for the address begins.
  [[nodiscard]] std::size_t row_near(Address address) const { return first_rows_[bucket_of(address)]; }

  // How many rows lie at or below the address.
  template <class AddressOf>
  [[nodiscard]] std::size_t rows_up_to(Address address, AddressOf address_of) const {
    if (address < lowest_) return 0;
    std::size_t first = row_near(address);
    std::size_t count = first_rows_[bucket_of(address) + 1] - first;
    if (count == 0) return first;
    // With no branch on the comparison, which would be mispredicted half of the time.
    for (; count > 1; count -= count / 2) first += address_of(first + count / 2) <= address ? count / 2 : 0;
    return first + (address_of(first) <= address ? 1 : 0);
  }

 private:
  [[nodiscard]] std::size_t bucket_of(Address address) const {
    return std::min<std::uint64_t>((address - lowest_) >> shift_, first_rows_.size() - 2);
  }

  Address lowest_;
  int shift_ = 0;
  std::vector<std::uint32_t> first_rows_{0, 0};
};

}  // namespace proflens
