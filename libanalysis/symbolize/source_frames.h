// source_frames.h: what debug information says about a set of addresses.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "binary/binary.h"
#include "model/load_options.h"

namespace proflens {

// Its text lives as long as the SourceFrames that it came from.
struct SourceFunction {
  // The mangled name if there is one, else the source's name within its namespaces and classes.
  std::string_view name;
  // Of its declaration.
  std::string_view file;
  std::uint32_t line = 0;
  // For an inlined function, where a copy of it that was not inlined begins.
  std::optional<Address> standalone_copy;
};

struct SourceFrame {
  // Null if there is a line but no function, as in assembly.
  const SourceFunction* function = nullptr;
  std::string_view file;
  std::uint32_t line = 0;
};

struct SourceFrames {
  // For each address, the function that holds it and then those inlined there. Empty if nothing is known.
  std::vector<std::span<const SourceFrame>> frames;
  // All that the frames refer to.
  std::vector<const SourceFunction*> functions;
  std::shared_ptr<const void> storage;
  // Why some inlined frames may be absent: "a.dwo was not found". Empty if none is.
  std::string gap;
};

struct SourceQuery {
  const Binary* binary = nullptr;
  // Sorted and distinct.
  std::vector<Address> addresses;
};

// Gives inlined frames with options.inlines, and their lines with options.lines and options.keep_line_costs.
// Damaged debug information gives no frames for the units that it touches.
[[nodiscard]] std::vector<SourceFrames> find_source_frames(std::span<const SourceQuery> queries,
                                                           const LoadOptions& options);

}  // namespace proflens
