// split_units.h: finds the rest of a unit that -gsplit-dwarf left in a .dwo file or a .dwp package.
#pragma once

#include "binary/binary.h"
#include "symbolize/dwarf/unit.h"

namespace proflens::dwarf {

struct SplitUnit {
  std::unique_ptr<const DebugInfo> info;
  // Null if there is none of the same compilation.
  std::unique_ptr<const Unit> unit;
};

// Safe to share between threads.
class SplitUnits {
 public:
  explicit SplitUnits(const Binary& binary) : binary_(binary) {}

  [[nodiscard]] SplitUnit find(const Unit& skeleton) const;

 private:
  const Binary& binary_;
  Lazy<std::vector<std::shared_ptr<const ElfFile>>> packages_;
};

}  // namespace proflens::dwarf
