// components.h: the strongly connected components of a graph of functions.
#pragma once

#include "model/profile.h"
#include "support/grouping.h"

namespace proflens {

using ComponentId = Id<struct ComponentTag>;

struct Components {
  // A component's id is higher than that of every component it calls.
  IdVector<FunctionId, ComponentId> of;
  Grouping<ComponentId, FunctionId> members;
  std::size_t count = 0;

  [[nodiscard]] IdRange<ComponentId> callees_first() const { return IdRange<ComponentId>(count); }
};

[[nodiscard]] Components find_components(std::size_t functions, const Grouping<FunctionId, FunctionId>& callees);

}  // namespace proflens
