#include "readers/perf_script/perf_script_reader.h"

#include "support/error.h"

namespace proflens {

bool looks_like_perf_script(Bytes) { return false; }
Profile read_perf_script(Input&, const LoadOptions&) { throw Error("not built yet"); }

}  // namespace proflens
