// row_index.h: a hash index of a table. It holds only ids, so no key is stored twice, and it mostly stays in the cache.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <functional>

#include "support/id.h"

namespace proflens {

// KeyOf()(row) gives what tells rows apart. Rows that others add to the table are found too.
template <class IdType, class Row, class KeyOf = std::identity>
class RowIndex {
  using Table = IdVector<IdType, Row>;
  using Key = std::remove_cvref_t<std::invoke_result_t<KeyOf, const Row&>>;

 public:
  explicit RowIndex(Table& table, std::size_t expected_rows = 0)
      : table_(table), ids_(expected_rows, Lookup{&table}, Lookup{&table}) {}

  // Asks for the memory that intern() will read.
  void prepare(const Key& key) const { ids_.prefetch(key); }

  template <class MakeRow>
  IdType intern(const Key& key, MakeRow make_row) {
    for (; indexed_ < table_.size(); ++indexed_) ids_.insert(IdType(indexed_));
    // Growing hashes every row again, so it goes in large steps.
    if (4 * ids_.size() > 3 * ids_.capacity()) ids_.reserve(4 * ids_.size());
    return *ids_.lazy_emplace(key, [&](const auto& construct) {
      ++indexed_;
      construct(table_.add(make_row()));
    });
  }

 private:
  struct Lookup {
    using is_transparent = void;
    const Table* table;

    [[nodiscard]] Key key(IdType id) const { return KeyOf()((*table)[id]); }
    [[nodiscard]] static Key key(const Key& given) { return given; }
    std::size_t operator()(const auto& item) const { return absl::Hash<Key>()(key(item)); }
    bool operator()(const auto& left, const auto& right) const { return key(left) == key(right); }
  };

  Table& table_;
  std::size_t indexed_ = 0;
  absl::flat_hash_set<IdType, Lookup, Lookup> ids_;
};

}  // namespace proflens
