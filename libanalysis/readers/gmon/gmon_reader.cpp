#include "readers/gmon/gmon_reader.h"

#include "support/error.h"

namespace proflens {

bool looks_like_gmon(Bytes) { return false; }
Profile read_gmon(Input&, const LoadOptions&) { throw Error("not built yet"); }

}  // namespace proflens
