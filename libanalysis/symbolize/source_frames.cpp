#include "symbolize/source_frames.h"

namespace proflens {

// Debug information is not read yet.
std::vector<SourceFrames> find_source_frames(std::span<const SourceQuery> queries, const LoadOptions& /*options*/) {
  std::vector<SourceFrames> found(queries.size());
  for (std::size_t index = 0; index < queries.size(); ++index)
    found[index].frames.resize(queries[index].addresses.size());
  return found;
}

}  // namespace proflens
