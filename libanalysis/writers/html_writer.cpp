#include "writers/html_writer.h"

#include "support/error.h"

namespace proflens {

void write_html(const Profile&, const WriteOptions&, Output&) { throw Error("not built yet"); }

}  // namespace proflens
