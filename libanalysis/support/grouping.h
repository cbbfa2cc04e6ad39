// grouping.h: lists of values for each id, stored in one array.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace proflens {

template <class Key, class Value>
class Grouping {
 public:
  Grouping() = default;

  // Calls for_each(add) twice. Both times it must call add(key, value) for the same pairs. Their order is kept.
  template <class ForEach>
  Grouping(std::size_t keys, ForEach for_each) : starts_(keys + 2) {
    for_each([&](Key key, const Value& /*value*/) { ++starts_[key.index() + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    values_.resize(starts_.back());
    for_each([&](Key key, const Value& value) { values_[starts_[key.index() + 1]++] = value; });
  }

  std::span<const Value> operator[](Key key) const { return {values_.data() + starts_[key.index()], size_of(key)}; }
  std::span<Value> operator[](Key key) { return {values_.data() + starts_[key.index()], size_of(key)}; }

 private:
  [[nodiscard]] std::size_t size_of(Key key) const { return starts_[key.index() + 1] - starts_[key.index()]; }

  std::vector<std::uint32_t> starts_;
  std::vector<Value> values_;
};

}  // namespace proflens
