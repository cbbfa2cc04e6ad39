#include "readers/perf/perf_reader.h"

#include "support/error.h"

namespace proflens {

bool looks_like_perf(Bytes) { return false; }
Profile read_perf(Input&, const LoadOptions&) { throw Error("not built yet"); }

}  // namespace proflens
