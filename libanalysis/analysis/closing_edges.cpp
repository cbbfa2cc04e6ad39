#include "analysis/closing_edges.h"

#include <algorithm>

namespace proflens {
namespace {

// A topological order that is kept up while edges are added.
class GrowingOrder {
 public:
  GrowingOrder(std::vector<FunctionId> initial, std::size_t functions, std::int64_t budget)
      : order_(std::move(initial)), position_(functions), callees_(functions), seen_in_(functions), budget_(budget) {
    for (std::size_t at = 0; at < order_.size(); ++at) position_[order_[at]] = at;
  }

  [[nodiscard]] bool runs_forward(const WeightedEdge& edge) const {
    return position_[edge.caller] < position_[edge.callee];
  }

  // Adds the edge unless it would close a cycle. Once the budget is spent, the order stays as it is.
  void offer(const WeightedEdge& edge) {
    if (!runs_forward(edge)) {
      if (budget_ < 0 || reaches(edge.callee, edge.caller)) return;
      move_seen_to_end(position_[edge.callee], position_[edge.caller] + 1);
    }
    callees_[edge.caller].push_back(edge.callee);
  }

 private:
  bool reaches(FunctionId from, FunctionId to) {
    seen_in_[from] = ++search_;
    for (pending_.assign(1, from); !pending_.empty();) {
      const FunctionId function = pending_.back();
      pending_.pop_back();
      for (const FunctionId callee : callees_[function]) {
        --budget_;
        if (callee == to) return true;
        if (position_[callee] > position_[to] || seen_in_[callee] == search_) continue;
        seen_in_[callee] = search_;
        pending_.push_back(callee);
      }
    }
    return false;
  }

  void move_seen_to_end(std::uint32_t first, std::uint32_t last) {
    pending_.clear();
    std::uint32_t next = first;
    const auto place = [&](FunctionId function) { order_[position_[function] = next++] = function; };
    for (const FunctionId function : std::span(order_).subspan(first, last - first))
      seen_in_[function] == search_ ? pending_.push_back(function) : place(function);
    std::ranges::for_each(pending_, place);
    budget_ -= last - first;
  }

  std::vector<FunctionId> order_;
  IdVector<FunctionId, std::uint32_t> position_;
  IdVector<FunctionId, std::vector<FunctionId>> callees_;
  IdVector<FunctionId, std::uint32_t> seen_in_;
  std::vector<FunctionId> pending_;
  std::uint32_t search_ = 0;
  std::int64_t budget_;
};

// Heavy functions tend to call lighter ones, which is a good first guess.
std::vector<FunctionId> by_falling_inflow(const Components& components, std::span<const WeightedEdge> edges) {
  IdVector<FunctionId, double> inflow(components.of.size());
  for (const WeightedEdge& edge : edges) inflow[edge.callee] += edge.weight;
  std::vector<FunctionId> order;
  for (const ComponentId component : components.callees_first()) {
    const auto members = components.members[component];
    if (members.size() == 1) continue;
    const auto first = order.insert(order.end(), members.begin(), members.end());
    std::stable_sort(first, order.end(), [&](FunctionId a, FunctionId b) { return inflow[a] > inflow[b]; });
  }
  return order;
}

}  // namespace

CycleBreak break_cycles(std::size_t functions, std::span<const WeightedEdge> edges) {
  CycleBreak result{find_components(functions, {functions, [&](auto add) {
                                                  for (const WeightedEdge& edge : edges) add(edge.caller, edge.callee);
                                                }})};
  const auto is_inner = [&](const WeightedEdge& edge) {
    return result.components.of[edge.caller] == result.components.of[edge.callee];
  };
  std::vector<WeightedEdge> inner;
  std::ranges::copy_if(edges, std::back_inserter(inner),
                       [&](const WeightedEdge& edge) { return is_inner(edge) && edge.caller != edge.callee; });
  std::ranges::stable_sort(inner, std::greater(), &WeightedEdge::weight);

  // The searches could take quadratic time. The budget covers real programs, and the heavy edges of any other.
  GrowingOrder order(by_falling_inflow(result.components, edges), functions, 2'000'000 + 8 * std::ssize(inner));
  for (const WeightedEdge& edge : inner) order.offer(edge);
  for (const WeightedEdge& edge : edges) result.closes_cycle.push_back(is_inner(edge) && !order.runs_forward(edge));
  return result;
}

}  // namespace proflens
