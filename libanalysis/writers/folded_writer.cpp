#include "writers/folded_writer.h"

#include "support/error.h"

namespace proflens {

void write_folded(const Profile&, const WriteOptions&, Output&) { throw Error("not built yet"); }

}  // namespace proflens
