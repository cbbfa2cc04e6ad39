#include "symbolize/dwarf/unit_finder.h"

#include <algorithm>
#include <map>

#include "symbolize/dwarf/unit.h"

namespace proflens::dwarf {
namespace {

class Finder {
 public:
  Finder(const DebugInfo& info, std::span<const Address> addresses)
      : info_(info), addresses_(addresses), units_(addresses.size(), no_unit), unclaimed_(addresses.size()) {}

  std::vector<UnitAddresses> run() {
    for (ByteCursor sets = info_.cursor(info_.sections().aranges, 0); unclaimed_ > 0 && read_set(sets);) continue;
    // Clang lists no ranges by default, so each of its units has to be asked.
    if (unclaimed_ > 0) {
      std::ranges::sort(listed_);
      for (const std::uint64_t offset : info_.unit_offsets()) {
        if (unclaimed_ > 0 && !std::ranges::binary_search(listed_, offset)) ask_unit(offset);
      }
    }
    std::map<std::uint64_t, std::vector<std::uint32_t>> groups;
    for (std::uint32_t index = 0; index < units_.size(); ++index) {
      if (units_[index] != no_unit) groups[units_[index]].push_back(index);
    }
    std::vector<UnitAddresses> found;
    found.reserve(groups.size());
    for (auto& [offset, indexes] : groups) found.push_back({offset, std::move(indexes)});
    return found;
  }

 private:
  static constexpr std::uint64_t no_unit = UINT64_MAX;

  void claim(AddressRange range, std::uint64_t unit) {
    if (range.start < info_.first_code()) return;
    for (auto at = std::ranges::lower_bound(addresses_, range.start); at != addresses_.end() && *at < range.end; ++at) {
      std::uint64_t& owner = units_[at - addresses_.begin()];
      if (owner != no_unit) continue;
      owner = unit;
      --unclaimed_;
    }
  }

  // One unit's part of .debug_aranges. False at the end, or at damage.
  bool read_set(ByteCursor& sets) try {
    if (sets.at_end()) return false;
    const std::uint64_t start = sets.position();
    std::uint8_t offset_size = 0;
    const std::uint64_t end = read_extent(sets, offset_size);
    const std::uint64_t length_size = sets.position() - start;
    ByteCursor set = sets.take_cursor(end - sets.position());
    set.skip(2);
    const std::uint64_t unit = set.word(offset_size);
    const std::size_t address_size = set.u8() == 4 ? 4 : 8;
    // A segment size, and padding to a whole number of pairs.
    set.skip(1 + (0 - (length_size + set.position() + 1)) % (2 * address_size));
    if (unit >= info_.sections().info.size()) return false;
    while (set.remaining() >= 2 * address_size) {
      const Address first(set.word(address_size));
      claim({first, first + set.word(address_size)}, unit);
    }
    listed_.push_back(unit);
    return true;
  } catch (const Error&) {
    return false;
  }

  void ask_unit(std::uint64_t offset) {
    try {
      const Unit unit(info_, offset);
      unit.read_ranges(unit.root(), ranges_);
    } catch (const Error&) {
      ranges_.clear();
    }
    for (const AddressRange& range : ranges_) claim(range, offset);
  }

  const DebugInfo& info_;
  std::span<const Address> addresses_;
  std::vector<std::uint64_t> units_;
  std::size_t unclaimed_;
  std::vector<std::uint64_t> listed_;
  std::vector<AddressRange> ranges_;
};

}  // namespace

std::vector<UnitAddresses> find_units(const DebugInfo& info, std::span<const Address> addresses) {
  return Finder(info, addresses).run();
}

}  // namespace proflens::dwarf
