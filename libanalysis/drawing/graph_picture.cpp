#include "drawing/graph_picture.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <queue>

#include "support/short_name.h"

namespace proflens {
namespace {

// Past these, a layout takes seconds and nobody can read it.
constexpr std::size_t most_neighbours = 30;
constexpr std::size_t most_functions = 120;
constexpr std::size_t most_edges_per_node = 3;
constexpr std::size_t longest_title = 44;

// Cost, or the number of calls in a profile that has no cost at all.
class Weights {
 public:
  Weights(const Presenter& presenter, const CallTable& calls)
      : graph_(calls.graph()), by_calls_(size_of(presenter.total()) == 0) {}

  [[nodiscard]] double of(EdgeId edge) const { return pick(graph_.edges[edge].cost, graph_.edges[edge].calls); }
  [[nodiscard]] double of(FunctionId function) const {
    return pick(graph_.functions.of[function].inclusive, graph_.functions.of[function].calls);
  }

 private:
  [[nodiscard]] double pick(Cost cost, std::uint64_t calls) const {
    return by_calls_ ? static_cast<double>(calls) : std::abs(static_cast<double>(cost));
  }

  const CallGraph& graph_;
  bool by_calls_;
};

struct Choice {
  std::vector<FunctionId> functions;
  // Edges that are drawn however light they are, since a function was reached by them.
  std::set<EdgeId> links;
  double lightest_edge = 0;
  // Whether the cycle is drawn as one node.
  std::vector<bool> closed;
};

// Best first, outwards from the centre. A step's flow is the part of the centre's cost that is likely to take it.
Choice choose_neighbours(const CallGraph& graph, const Weights& weights, const Neighbourhood& around) {
  struct Step {
    double flow;
    EdgeId edge;
    unsigned depth;
    bool upwards;
    bool operator<(const Step& other) const { return flow != other.flow ? flow < other.flow : edge > other.edge; }
  };
  Choice choice{.functions = {around.centre}, .lightest_edge = around.threshold * weights.of(around.centre)};
  std::priority_queue<Step> steps;
  const auto offer = [&](FunctionId function, double flow, unsigned depth, bool upwards) {
    const auto edges = upwards ? graph.calls_to[function] : graph.calls_from[function];
    for (const EdgeId edge : edges) {
      const double whole = weights.of(function);
      const double part = whole > 0 ? std::min(1.0, weights.of(edge) / whole) : 1.0 / static_cast<double>(edges.size());
      if (flow * part >= around.threshold) steps.push({flow * part, edge, depth, upwards});
    }
  };
  offer(around.centre, 1, 1, true);
  offer(around.centre, 1, 1, false);
  while (!steps.empty() && choice.functions.size() < most_neighbours) {
    const Step step = steps.top();
    steps.pop();
    const FunctionId function = step.upwards ? graph.edges[step.edge].caller : graph.edges[step.edge].callee;
    if (std::ranges::find(choice.functions, function) != choice.functions.end()) continue;
    choice.functions.push_back(function);
    choice.links.insert(step.edge);
    if (step.depth < around.depth) offer(function, step.flow, step.depth + 1, step.upwards);
  }
  return choice;
}

class PictureBuilder {
 public:
  PictureBuilder(const Presenter& presenter, const CallTable& calls, const Choice& choice)
      : presenter_(presenter),
        calls_(calls),
        choice_(choice),
        cycle_of_(calls.graph().functions.of.size()),
        node_of_(cycle_of_.size()) {
    for (std::size_t cycle = 0; cycle < choice.closed.size(); ++cycle) {
      const std::vector<FunctionId>& members = calls.cycles()[cycle].members;
      if (members.size() == 1) continue;
      for (const FunctionId member : members) cycle_of_[member] = cycle;
    }
  }

  GraphPicture build() && {
    for (const FunctionId function : choice_.functions) {
      if (node_of_[function]) continue;
      const std::optional<std::size_t> cycle = cycle_of_[function];
      if (cycle && choice_.closed[*cycle]) {
        add_closed_cycle(*cycle);
      } else {
        add_function(function, cycle);
      }
    }
    add_edges();
    return std::move(picture_);
  }

 private:
  struct Bundle {
    Figures figures;
    double weight = 0;
    bool is_link = false;
  };

  [[nodiscard]] std::string cycle_title(std::size_t cycle) const {
    const Cycle& entry = calls_.cycles()[cycle];
    const std::string kind = entry.kind == CycleKind::unknown ? "" : fmt::format(" ({})", name_of(entry.kind));
    return fmt::format("Cycle {}{}: {} functions", cycle + 1, kind, readable_count(entry.members.size()));
  }

  void add_closed_cycle(std::size_t cycle) {
    const Cycle& entry = calls_.cycles()[cycle];
    for (const FunctionId member : entry.members) node_of_[member] = picture_.nodes.size();
    const std::string heaviest = cut_to(presenter_.label(entry.members.front()), longest_title - 4) + ", …";
    const std::string amount = presenter_.amount({.after = entry.inclusive});
    picture_.nodes.push_back({{}, cycle, {cycle_title(cycle), heaviest, amount}, cycle_title(cycle), colours::neutral});
  }

  void add_function(FunctionId function, std::optional<std::size_t> cycle) {
    const Figures figures = calls_.figures(function);
    std::vector<std::string> lines{cut_to(presenter_.label(function), longest_title),
                                   presenter_.tested_amount(figures.inclusive, figures)};
    if (size_of(figures.self) != 0) lines.push_back("self " + presenter_.tested_amount(figures.self, figures));
    node_of_[function] = picture_.nodes.size();
    picture_.nodes.push_back({function, cycle, std::move(lines), presenter_.name(function), presenter_.fill(figures)});
    if (cycle && std::ranges::find(picture_.groups, *cycle, &GraphPicture::Group::cycle) == picture_.groups.end()) {
      picture_.groups.push_back({*cycle, cycle_title(*cycle)});
    }
  }

  // Calls into or out of a closed cycle add up, since a stack enters and leaves a cycle at most once.
  [[nodiscard]] std::map<std::pair<std::size_t, std::size_t>, Bundle> bundle_edges() const {
    const Weights weights(presenter_, calls_);
    std::map<std::pair<std::size_t, std::size_t>, Bundle> bundles;
    for (const EdgeId edge : calls_.graph().edges.ids()) {
      const auto from = node_of_[calls_.graph().edges[edge].caller];
      const auto to = node_of_[calls_.graph().edges[edge].callee];
      if (!from || !to || (from == to && !picture_.nodes[*from].function)) continue;
      const Figures figures = calls_.figures(edge);
      const auto [entry, is_first] = bundles.try_emplace({*from, *to}, Bundle{figures});
      Bundle& bundle = entry->second;
      if (!is_first) {
        add_checked(bundle.figures.inclusive.after, figures.inclusive.after);
        bundle.figures.calls.after += figures.calls.after;
      }
      bundle.weight += weights.of(edge);
      bundle.is_link = bundle.is_link || choice_.links.contains(edge);
    }
    return bundles;
  }

  [[nodiscard]] std::vector<std::string> edge_lines(const Figures& figures) const {
    const Diff* diff = presenter_.diff();
    std::vector<std::string> lines;
    if (size_of(figures.inclusive) != 0) {
      lines.push_back(diff ? readable_difference(figures.inclusive.difference(), *diff)
                           : presenter_.cost(figures.inclusive.after));
    }
    const bool count_changed = diff && figures.calls.before != figures.calls.after;
    if (figures.calls.after != 0 || count_changed) {
      lines.push_back((count_changed ? readable_count(figures.calls.before) + " → " : "") +
                      readable_count(figures.calls.after) + "×");
    }
    return lines;
  }

  void add_edges() {
    const auto by_ends = bundle_edges();
    std::vector<std::pair<std::pair<std::size_t, std::size_t>, Bundle>> bundles(by_ends.begin(), by_ends.end());
    std::ranges::stable_sort(bundles, std::greater(), [](const auto& entry) { return entry.second.weight; });
    const std::size_t most_edges = std::max<std::size_t>(40, most_edges_per_node * picture_.nodes.size());
    for (const auto& [ends, bundle] : bundles) {
      if (!bundle.is_link && (bundle.weight < choice_.lightest_edge || picture_.edges.size() >= most_edges)) continue;
      const Verdict verdict = bundle.figures.inclusive.verdict;
      const Colour colour = verdict == Verdict::noise   ? colours::line
                            : verdict == Verdict::worse ? colours::worse
                                                        : colours::better;
      picture_.edges.push_back({ends.first, ends.second, edge_lines(bundle.figures),
                                bundle.weight / std::max(1.0, bundles.front().second.weight), colour,
                                bundle.figures.presence == Presence::removed});
    }
    if (picture_.edges.size() < bundles.size()) {
      const std::size_t left_out = bundles.size() - picture_.edges.size();
      picture_.note = left_out == 1 ? "1 light call between these functions is left out."
                                    : fmt::format("{} light calls between these functions are left out.", left_out);
    }
  }

  const Presenter& presenter_;
  const CallTable& calls_;
  const Choice& choice_;
  IdVector<FunctionId, std::optional<std::size_t>> cycle_of_;
  IdVector<FunctionId, std::optional<std::size_t>> node_of_;
  GraphPicture picture_;
};

void begin_note_with(const std::string& sentence, GraphPicture& picture) {
  picture.note = picture.note.empty() ? sentence : sentence + ' ' + picture.note;
}

}  // namespace

GraphPicture picture_around(const Presenter& presenter, const CallTable& calls, const Neighbourhood& around) {
  Choice choice = choose_neighbours(calls.graph(), Weights(presenter, calls), around);
  for (const Cycle& cycle : calls.cycles()) {
    const bool has_centre = std::ranges::find(cycle.members, around.centre) != cycle.members.end();
    choice.closed.push_back(has_centre == around.toggled_cycles.contains(choice.closed.size()));
  }
  // Someone who opens a cycle wants to see what is in it.
  constexpr std::size_t members_shown = 6;
  for (const std::size_t cycle : around.toggled_cycles) {
    if (cycle >= choice.closed.size() || choice.closed[cycle]) continue;
    const std::vector<FunctionId>& members = calls.cycles()[cycle].members;
    std::copy_n(members.begin(), std::min(members.size(), members_shown), std::back_inserter(choice.functions));
  }
  GraphPicture picture = PictureBuilder(presenter, calls, choice).build();
  if (choice.functions.size() >= most_neighbours) begin_note_with("Only the heaviest neighbours are drawn.", picture);
  return picture;
}

GraphPicture picture_of_whole(const Presenter& presenter, const CallTable& calls) {
  const Weights weights(presenter, calls);
  const std::vector<FunctionId>& ranking = calls.ranking();
  Choice choice{.functions = ranking};
  if (ranking.size() > most_functions) {
    // In a program with deep stacks, inclusive cost alone would leave no room for where the cost is spent.
    constexpr std::size_t hottest = most_functions / 4;
    std::ranges::stable_sort(std::span(choice.functions).subspan(hottest), std::greater(),
                             [&](FunctionId function) { return weights.of(function); });
    choice.functions.resize(most_functions);
  }
  for (const FunctionId function : choice.functions) {
    if (const auto callers = calls.graph().calls_to[function]; !callers.empty()) choice.links.insert(callers.front());
  }
  GraphPicture picture = PictureBuilder(presenter, calls, choice).build();
  if (ranking.size() > most_functions) {
    Cost shown = 0;
    for (const FunctionId function : choice.functions) shown += calls.graph().functions.of[function].self;
    begin_note_with(fmt::format("{} of {} functions, with a self cost of {}.", most_functions,
                                readable_count(ranking.size()), presenter.amount({.after = shown})),
                    picture);
  }
  return picture;
}

}  // namespace proflens
