// graph_picture.h: a part of the call graph that is small enough to read, with its labels and colours.
#pragma once

#include <optional>
#include <set>

#include "drawing/call_table.h"
#include "drawing/presenter.h"

namespace proflens {

struct GraphPicture {
  struct Node {
    // None for a closed cycle.
    FunctionId function;
    // An index into CallTable::cycles(), for a closed cycle and for each member of an open one.
    std::optional<std::size_t> cycle;
    // The first is the shortened name.
    std::vector<std::string> lines;
    std::string name;
    Colour fill;
  };
  struct Edge {
    std::size_t from = 0;
    std::size_t to = 0;
    std::vector<std::string> lines;
    // From 0 to 1, against the heaviest edge.
    double weight = 0;
    Colour colour;
    bool dashed = false;
  };
  // An open cycle.
  struct Group {
    std::size_t cycle = 0;
    std::string title;
  };

  std::vector<Node> nodes;
  std::vector<Edge> edges;
  std::vector<Group> groups;
  // What was left out, if anything.
  std::string note;
};

struct Neighbourhood {
  FunctionId centre;
  // The least part of the centre's cost that a function must carry.
  double threshold = 0.05;
  // Levels of callers, and of callees.
  unsigned depth = 3;
  // The centre's own cycle starts open, and the others closed. These are the other way round.
  std::set<std::size_t> toggled_cycles;
};

[[nodiscard]] GraphPicture picture_around(const Presenter& presenter, const CallTable& calls,
                                          const Neighbourhood& around);

// The functions with the most cost.
[[nodiscard]] GraphPicture picture_of_whole(const Presenter& presenter, const CallTable& calls);

}  // namespace proflens
