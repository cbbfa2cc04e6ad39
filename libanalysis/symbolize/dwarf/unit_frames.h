// unit_frames.h: the source frames of the addresses that fall in one unit.
#pragma once

#include <absl/container/node_hash_set.h>

#include <deque>
#include <mutex>

#include "symbolize/dwarf/split_units.h"
#include "symbolize/source_frames.h"

namespace proflens::dwarf {

// One copy of each name and path, so that the debug files need not stay in memory. Safe to share between threads.
class TextPool {
 public:
  std::string_view keep(std::string_view text) {
    const std::lock_guard held(lock_);
    return *texts_.lazy_emplace(absl::string_view(text.data(), text.size()),
                                [&](const auto& construct) { construct(text); });
  }

 private:
  std::mutex lock_;
  absl::node_hash_set<std::string> texts_;
};

struct UnitFrames {
  std::deque<SourceFunction> functions;
  std::vector<SourceFrame> frames;
  // For each address, where its frames end. Empty if the unit is damaged.
  std::vector<std::uint32_t> ends;
  // The .dwo file that has the unit's functions, if it was not found.
  std::string missing_file;
};

// `addresses` are sorted.
[[nodiscard]] UnitFrames find_unit_frames(const DebugInfo& info, const SplitUnits& split_units,
                                          std::uint64_t unit_offset, std::span<const Address> addresses,
                                          const LoadOptions& options, TextPool& pool);

}  // namespace proflens::dwarf
