#include "writers/firefox_writer.h"

#include "support/error.h"

namespace proflens {

void write_firefox(const Profile&, const WriteOptions&, Output&) { throw Error("not built yet"); }

}  // namespace proflens
