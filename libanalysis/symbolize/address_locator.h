// address_locator.h: adds the functions and locations of addresses to a profile, from symbols and debug information.
#pragma once

#include <span>
#include <vector>

#include "model/load_options.h"
#include "model/profile_builder.h"
#include "symbolize/raw_profile.h"

namespace proflens {

struct ModuleAddresses {
  ModuleId module;
  const ModuleCode* code = nullptr;
  // In any order; they may repeat.
  std::vector<Address> addresses;
};

class LocatedAddresses {
 public:
  explicit LocatedAddresses(std::vector<std::uint32_t> rows = {}) : rows_(std::move(rows)) {}

  // For the address at this index: the place in the function that holds it, then in each function inlined there.
  [[nodiscard]] std::span<const LocationId> operator[](std::size_t index) const {
    const std::uint32_t row = rows_[index];
    return std::span(locations_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
  }

  void add(LocationId location) { locations_.push_back(location); }
  void end_row() { starts_.push_back(locations_.size()); }

 private:
  std::vector<std::uint32_t> rows_;
  std::vector<std::uint32_t> starts_{0};
  std::vector<LocationId> locations_;
};

// One result for each module. Each distinct address is resolved once.
[[nodiscard]] std::vector<LocatedAddresses> locate(ProfileBuilder& builder, std::span<const ModuleAddresses> modules,
                                                   const LoadOptions& options);

}  // namespace proflens
