// graph_layout.h: has Graphviz place the boxes and route the edges of a call graph.
#pragma once

#include <QPolygonF>
#include <QRectF>

#include "drawing/graph_picture.h"

namespace proflens::gui {

// The room that each text needs, in the order of the picture's nodes, edges and groups.
struct GraphSizes {
  std::vector<QSizeF> nodes;
  std::vector<QSizeF> edge_labels;
  std::vector<QSizeF> group_titles;
};

// In pixels, with y growing downwards.
struct GraphLayout {
  struct Edge {
    // A start, and three points for each cubic curve. Empty if Graphviz found no route.
    QPolygonF curve;
    QPointF tip;
    QRectF label;
  };

  QRectF bounds;
  std::vector<QRectF> nodes;
  std::vector<Edge> edges;
  std::vector<QRectF> groups;
};

// Graphviz sees only sizes, never a name. Safe on any thread. Throws an Error if the layout fails.
[[nodiscard]] GraphLayout lay_out_graph(const GraphPicture& picture, const GraphSizes& sizes);

}  // namespace proflens::gui
