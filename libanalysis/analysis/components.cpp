#include "analysis/components.h"

#include <algorithm>

namespace proflens {

// Tarjan's algorithm, with its recursion held in `path`.
Components find_components(std::size_t functions, const Grouping<FunctionId, FunctionId>& callees) {
  struct Visit {
    FunctionId function;
    std::uint32_t number;
    std::span<const FunctionId> unexplored;
  };
  Components components{.of = IdVector<FunctionId, ComponentId>(functions)};
  IdVector<FunctionId, std::uint32_t> lowest(functions);
  std::vector<Visit> path;
  std::vector<FunctionId> open;
  std::uint32_t visits = 0;
  const auto enter = [&](FunctionId function) {
    path.push_back({function, lowest[function] = ++visits, callees[function]});
    open.push_back(function);
  };

  for (const FunctionId start : lowest.ids()) {
    if (lowest[start] == 0) enter(start);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.unexplored.empty()) {
        if (lowest[visit.function] == visit.number) {
          for (; !components.of[visit.function]; open.pop_back())
            components.of[open.back()] = ComponentId(components.count);
          ++components.count;
        }
        path.pop_back();
      } else if (const FunctionId callee = visit.unexplored.front(); lowest[callee] == 0) {
        enter(callee);
      } else {
        if (!components.of[callee]) lowest[visit.function] = std::min(lowest[visit.function], lowest[callee]);
        visit.unexplored = visit.unexplored.subspan(1);
      }
    }
  }
  components.members = {components.count, [&](auto add) {
                          for (const FunctionId function : components.of.ids()) add(components.of[function], function);
                        }};
  return components;
}

}  // namespace proflens
