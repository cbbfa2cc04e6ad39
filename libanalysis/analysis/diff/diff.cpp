#include "analysis/diff/diff.h"

#include "support/error.h"

namespace proflens {

Diff compare_profiles(const Runs&, const Runs&, const DiffOptions&) { throw Error("not built yet"); }
std::vector<DiffEdge> compare_call_graphs(const Runs&, const Runs&, const Diff&) { throw Error("not built yet"); }

}  // namespace proflens
