#include "readers/snapshot/snapshot_reader.h"

#include "support/error.h"

namespace proflens {

bool looks_like_snapshot(Bytes) { return false; }
Profile read_snapshot(Input&, const LoadOptions&) { throw Error("not built yet"); }

}  // namespace proflens
