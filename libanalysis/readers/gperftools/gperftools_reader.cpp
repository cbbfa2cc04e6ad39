#include "readers/gperftools/gperftools_reader.h"

#include "support/error.h"

namespace proflens {

bool looks_like_gperftools(Bytes) { return false; }
Profile read_gperftools(Input&, const LoadOptions&) { throw Error("not built yet"); }

}  // namespace proflens
