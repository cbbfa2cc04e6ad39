#include "readers/folded/folded_reader.h"

#include "support/error.h"

namespace proflens {

bool looks_like_folded(Bytes) { return false; }
Profile read_folded(Input&, const LoadOptions&) { throw Error("not built yet"); }

}  // namespace proflens
