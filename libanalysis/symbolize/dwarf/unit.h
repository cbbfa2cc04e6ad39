// unit.h: one DWARF unit, which gives the values of its entries their meaning.
#pragma once

#include "symbolize/dwarf/debug_info.h"
#include "symbolize/dwarf/line_table.h"
#include "symbolize/dwarf/scope_index.h"

namespace proflens::dwarf {

struct AddressRange {
  Address start;
  Address end;
};

class Unit;

struct EntryPlace {
  // Null for none.
  const Unit* unit = nullptr;
  // From the start of the unit.
  std::uint64_t offset = 0;
};

// Everything throws an Error on damage. Safe to share between threads.
class Unit {
 public:
  // A split unit takes its addresses and lines from its `skeleton`.
  Unit(const DebugInfo& info, std::uint64_t offset, const Unit* skeleton = nullptr);

  [[nodiscard]] const DebugInfo& info() const { return info_; }
  [[nodiscard]] const Entry& root() const { return root_; }
  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  // What ties a skeleton to its split unit.
  [[nodiscard]] std::optional<std::uint64_t> split_id() const { return split_id_; }

  [[nodiscard]] const Abbreviations& abbreviations() const;
  // At the root entry. Positions count from the start of the unit.
  [[nodiscard]] ByteCursor entries() const { return info_.cursor(bytes_, root_offset_); }
  void read_entry(std::uint64_t offset, Entry& entry) const;

  // Empty if it is no string, or lies in a file that was not found. `inline_in` is what it was read from.
  [[nodiscard]] std::string_view string(Value value, Bytes inline_in) const;
  [[nodiscard]] std::string_view string(Value value) const { return string(value, bytes_); }
  [[nodiscard]] EntryPlace follow(Value reference) const;
  // Tells entries apart without reading the unit that holds them. Null if it is no reference.
  [[nodiscard]] const void* identity_of(Value reference) const;
  // Replaces `ranges` with the code of an entry.
  void read_ranges(const Entry& entry, std::vector<AddressRange>& ranges) const;

  // Empty if it is not recorded.
  [[nodiscard]] std::string_view compilation_folder() const;
  [[nodiscard]] const LineTable& lines() const;
  [[nodiscard]] const ScopeIndex& scopes() const;

 private:
  [[nodiscard]] Address address(Value value) const;
  [[nodiscard]] Address indexed_address(std::uint64_t index) const;
  [[nodiscard]] std::uint64_t table_entry(Bytes section, std::uint64_t base, std::uint64_t index,
                                          std::size_t size) const;
  void read_old_range_list(std::uint64_t offset, std::vector<AddressRange>& ranges) const;
  void read_range_list(Value list, std::vector<AddressRange>& ranges) const;

  const DebugInfo& info_;
  // The skeleton, or this unit itself.
  const Unit& linked_;
  std::uint64_t offset_;
  Bytes bytes_;
  Encoding encoding_;
  std::uint64_t abbreviations_offset_ = 0;
  std::uint64_t root_offset_ = 0;
  std::optional<std::uint64_t> split_id_;
  Entry root_;
  Address base_address_;
  Lazy<std::shared_ptr<const Abbreviations>> abbreviations_;
  Lazy<LineTable> lines_;
  Lazy<ScopeIndex> scopes_;
};

}  // namespace proflens::dwarf
