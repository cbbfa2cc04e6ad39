#include "writers/pprof_writer.h"

#include "support/error.h"

namespace proflens {

void write_pprof(const Profile&, const WriteOptions&, Output&) { throw Error("not built yet"); }

}  // namespace proflens
