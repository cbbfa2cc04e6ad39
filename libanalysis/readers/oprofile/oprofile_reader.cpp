#include "readers/oprofile/oprofile_reader.h"

#include "support/error.h"

namespace proflens {

bool looks_like_oprofile(Bytes) { return false; }
Profile read_oprofile(Input&, const LoadOptions&) { throw Error("not built yet"); }

}  // namespace proflens
