#include "writers/snapshot_writer.h"

#include "support/error.h"

namespace proflens {

void write_snapshot(const Profile&, const WriteOptions&, Output&) { throw Error("not built yet"); }

}  // namespace proflens
