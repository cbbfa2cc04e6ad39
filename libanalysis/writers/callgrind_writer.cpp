#include "writers/callgrind_writer.h"

#include "support/error.h"

namespace proflens {

void write_callgrind(const Profile&, const WriteOptions&, Output&) { throw Error("not built yet"); }

}  // namespace proflens
