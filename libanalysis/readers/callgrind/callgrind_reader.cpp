#include "readers/callgrind/callgrind_reader.h"

#include "support/error.h"

namespace proflens {

bool looks_like_callgrind(Bytes) { return false; }
Profile read_callgrind(Input&, const LoadOptions&) { throw Error("not built yet"); }

}  // namespace proflens
