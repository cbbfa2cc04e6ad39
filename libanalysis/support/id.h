// id.h: typed 32-bit indexes, and tables that accept only their own kind of index.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace proflens {

// A default-constructed id refers to nothing.
template <class Tag>
class Id {
 public:
  constexpr Id() = default;
  constexpr explicit Id(std::size_t index) : index_(static_cast<std::uint32_t>(index)) {}

  [[nodiscard]] constexpr std::uint32_t index() const { return index_; }
  constexpr explicit operator bool() const { return index_ != UINT32_MAX; }
  constexpr auto operator<=>(const Id&) const = default;

  template <class Hash>
  friend Hash AbslHashValue(Hash hash, Id id) {
    return Hash::combine(std::move(hash), id.index_);
  }

 private:
  std::uint32_t index_ = UINT32_MAX;
};

// The ids of a table, for a range-based loop.
template <class IdType>
class IdRange {
 public:
  struct Iterator {
    std::uint32_t index;
    std::uint32_t step;
    IdType operator*() const { return IdType(index); }
    void operator++() { index += step; }
    bool operator!=(const Iterator& other) const { return index != other.index; }
  };

  explicit IdRange(std::size_t size) : last_(static_cast<std::uint32_t>(size)) {}

  [[nodiscard]] Iterator begin() const { return {first_, step_}; }
  [[nodiscard]] Iterator end() const { return {last_, step_}; }
  [[nodiscard]] IdRange reversed() const { return IdRange(last_ - step_, first_ - step_, 0U - step_); }

 private:
  IdRange(std::uint32_t first, std::uint32_t last, std::uint32_t step) : first_(first), last_(last), step_(step) {}

  std::uint32_t first_ = 0;
  std::uint32_t last_;
  std::uint32_t step_ = 1;
};

template <class IdType, class Value>
class IdVector : private std::vector<Value> {
  using Base = std::vector<Value>;

 public:
  IdVector() = default;
  explicit IdVector(std::size_t size) : Base(size) {}
  IdVector(std::size_t size, const Value& value) : Base(size, value) {}

  using Base::assign, Base::back, Base::begin, Base::clear, Base::empty, Base::end, Base::front, Base::reserve,
      Base::resize, Base::size;

  decltype(auto) operator[](IdType id) { return Base::operator[](id.index()); }
  decltype(auto) operator[](IdType id) const { return Base::operator[](id.index()); }

  IdType add(Value value) {
    Base::push_back(std::move(value));
    return IdType(size() - 1);
  }
  [[nodiscard]] bool contains(IdType id) const { return id.index() < size(); }
  [[nodiscard]] IdRange<IdType> ids() const { return IdRange<IdType>(size()); }
  bool operator==(const IdVector& other) const { return static_cast<const Base&>(*this) == other; }
};

}  // namespace proflens
