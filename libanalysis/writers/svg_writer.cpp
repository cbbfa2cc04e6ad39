#include "writers/svg_writer.h"

#include "support/error.h"

namespace proflens {

void write_svg(const Profile&, const WriteOptions&, Output&) { throw Error("not built yet"); }

}  // namespace proflens
