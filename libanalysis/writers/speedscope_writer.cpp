#include "writers/speedscope_writer.h"

#include "support/error.h"

namespace proflens {

void write_speedscope(const Profile&, const WriteOptions&, Output&) { throw Error("not built yet"); }

}  // namespace proflens
