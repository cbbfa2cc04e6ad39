#include "support/version.h"

namespace proflens {

std::string_view version() { return PROFLENS_VERSION; }

}  // namespace proflens
