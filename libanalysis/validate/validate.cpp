#include "validate/validate.h"

#include "support/error.h"

namespace proflens {

void validate_and_repair(RawProfile&, const LoadOptions&) {}

}  // namespace proflens
