#include "readers/pprof/pprof_reader.h"

#include "support/error.h"

namespace proflens {

bool looks_like_pprof(Bytes) { return false; }
Profile read_pprof(Input&, const LoadOptions&) { throw Error("not built yet"); }

}  // namespace proflens
