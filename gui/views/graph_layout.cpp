#include "views/graph_layout.h"

#include <cmath>
#include <mutex>

#include "support/error.h"

// Last, since it defines many short macros.
#include <gvc.h>

extern "C" gvplugin_library_t gvplugin_dot_layout_LTX_library;

namespace proflens::gui {
namespace {

constexpr double points_per_inch = 72;

// With its one plugin linked in, Graphviz reads no configuration and loads no font library.
GVC_t* graphviz() {
  static const lt_symlist_t plugins[] = {{"gvplugin_dot_layout_LTX_library", &gvplugin_dot_layout_LTX_library},
                                         {nullptr, nullptr}};
  static GVC_t* const context = gvContextPlugins(plugins, 0);
  return context;
}

// Older releases take every string as char*.
void set(void* object, std::string name, std::string value) {
  std::string none;
  agsafeset(object, name.data(), value.data(), none.data());
}

// std::to_string would write the decimal comma of the user's locale.
std::string inches(double points) { return QString::number(points / points_per_inch).toStdString(); }

// A label that takes the given room: Courier at 10 points is 6 wide and 12 high.
void reserve_label(void* object, QSizeF size) {
  std::string label;
  for (int line = 0; line < std::lround(size.height() / 12); ++line) {
    label += std::string(static_cast<std::size_t>(size.width() / 6) + 2, '0') + "\\n";
  }
  set(object, "label", label);
  set(object, "fontname", "Courier");
  set(object, "fontsize", "10");
}

QPointF point_of(pointf point) { return {point.x, -point.y}; }

QRectF rectangle_of(boxf box) { return QRectF(point_of(box.LL), point_of(box.UR)).normalized(); }

QRectF centred(pointf centre, QSizeF size) {
  return {point_of(centre) - QPointF(size.width(), size.height()) / 2, size};
}

GraphLayout::Edge route_of(Agedge_t* edge, QSizeF label_size) {
  GraphLayout::Edge route;
  if (!ED_spl(edge) || ED_spl(edge)->size == 0) return route;
  const bezier& curve = ED_spl(edge)->list[0];
  for (const pointf point : std::span(curve.list, curve.size)) route.curve << point_of(point);
  route.tip = curve.eflag ? point_of(curve.ep) : route.curve.back();
  if (ED_label(edge)) route.label = centred(ED_label(edge)->pos, label_size);
  return route;
}

}  // namespace

GraphLayout lay_out_graph(const GraphPicture& picture, const GraphSizes& sizes) {
  // Graphviz keeps its state in globals.
  static std::mutex lock;
  const std::lock_guard held(lock);
  GVC_t* const context = graphviz();
  agseterr(AGMAX);

  const std::unique_ptr<Agraph_t, int (*)(Agraph_t*)> graph(agopen(std::string("calls").data(), Agdirected, nullptr),
                                                            agclose);
  set(graph.get(), "ranksep", "0.3");
  set(graph.get(), "nodesep", "0.2");
  // Ranking cluster by cluster fails on some graphs.
  set(graph.get(), "newrank", "true");
  std::vector<Agnode_t*> nodes;
  for (const QSizeF size : sizes.nodes) {
    Agnode_t* node = nodes.emplace_back(agnode(graph.get(), std::to_string(nodes.size()).data(), 1));
    set(node, "shape", "box");
    set(node, "label", "");
    set(node, "fixedsize", "true");
    set(node, "width", inches(size.width()));
    set(node, "height", inches(size.height()));
  }
  std::vector<Agraph_t*> groups;
  for (const GraphPicture::Group& group : picture.groups) {
    Agraph_t* cluster = agsubg(graph.get(), ("cluster" + std::to_string(group.cycle)).data(), 1);
    reserve_label(cluster, sizes.group_titles[groups.size()]);
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      if (picture.nodes[index].cycle == group.cycle) agsubnode(cluster, nodes[index], 1);
    }
    groups.push_back(cluster);
  }
  std::vector<Agedge_t*> edges;
  for (const GraphPicture::Edge& call : picture.edges) {
    Agedge_t* edge = agedge(graph.get(), nodes[call.from], nodes[call.to], nullptr, 1);
    reserve_label(edge, sizes.edge_labels[edges.size()]);
    set(edge, "weight", std::to_string(1 + static_cast<int>(9 * call.weight)));
    edges.push_back(edge);
  }

  if (gvLayout(context, graph.get(), "dot") != 0) throw Error("Graphviz could not lay out this call graph");
  GraphLayout layout{rectangle_of(GD_bb(graph.get()))};
  for (Agnode_t* node : nodes) layout.nodes.push_back(centred(ND_coord(node), sizes.nodes[layout.nodes.size()]));
  for (Agedge_t* edge : edges) layout.edges.push_back(route_of(edge, sizes.edge_labels[layout.edges.size()]));
  for (Agraph_t* group : groups) layout.groups.push_back(rectangle_of(GD_bb(group)));
  gvFreeLayout(context, graph.get());
  return layout;
}

}  // namespace proflens::gui
