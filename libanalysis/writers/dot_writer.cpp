#include "writers/dot_writer.h"

#include "support/error.h"

namespace proflens {

void write_dot(const Profile&, const WriteOptions&, Output&) { throw Error("not built yet"); }

}  // namespace proflens
