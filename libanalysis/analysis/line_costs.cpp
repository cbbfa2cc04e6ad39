#include "analysis/line_costs.h"

#include "support/error.h"

namespace proflens {

LineCosts line_costs(const Profile&, MetricId, std::span<const FunctionId>) { throw Error("not built yet"); }

}  // namespace proflens
