#include "analysis/merge.h"

#include "support/error.h"

namespace proflens {

Profile merge_profiles(std::vector<Profile>) { throw Error("not built yet"); }

}  // namespace proflens
