#include "writers/flame_svg.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <tuple>

#include "drawing/flame_tree.h"
#include "picture-assets.h"
#include "support/escape.h"
#include "support/short_name.h"

namespace proflens {
namespace {

// In pixels. assets/flame.js has the same figures.
constexpr int picture_width = 1200;
constexpr int margin = 10;
constexpr int row_height = 18;
constexpr double character_width = 6.63;
constexpr int widest_merged_box = 32;
constexpr std::size_t most_boxes = 10'000;

struct Box {
  double x = 0;
  double width = 0;
  std::size_t y = 0;
  Colour fill;
  Mark mark = Mark::none;
};

void write_shape(const Box& box, Output& out) {
  const double width = box.width > 3 ? box.width - 1 : std::max(box.width, 0.3);
  const auto rectangle = [&](std::size_t y, int height, std::string_view fill) {
    out.print(R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" fill="{}"/>)", box.x, y, width, height, fill);
  };
  rectangle(box.y, row_height - 1, box.fill.hex());
  if (is_hatched(box.mark)) rectangle(box.y, row_height - 1, "url(#hatch)");
  if (is_underlined(box.mark)) rectangle(box.y + row_height - 3, 2, colours::ink.hex());
}

// `removed` is the part of the comparison's removed cost that this box, and no other, stands for.
void write_box(const Box& box, std::string_view label, std::string_view tooltip, Cost removed, Output& out) {
  out << "<g";
  if (box.mark == Mark::inlined) out << R"( class="inlined")";
  if (removed != 0) out.print(R"( data-removed="{}")", removed);
  out << "><title>";
  for (std::size_t at = 0, end = 0; end != std::string_view::npos; at = end + 1) {
    end = tooltip.find('\n', at);
    out << (at == 0 ? "" : "\n") << xml_text(tooltip.substr(at, end - at));
  }
  out << "</title>";
  write_shape(box, out);
  if (const double room = (box.width - 6) / character_width; room >= 3 && !label.empty()) {
    out.print(R"(<text x="{:.1f}" y="{}">{}</text>)", box.x + 3, box.y + 12,
              xml_text(cut_to(label, static_cast<std::size_t>(room))));
  }
  out << "</g>\n";
}

void write_boxes(const Presenter& presenter, const FlameTree& tree, const FlameLayout& layout, Output& out) {
  const double total = tree[FlameTree::root].extent.width;
  if (total == 0) {
    out << R"(<text class="plain" x="10" y="14">There is no cost to draw.</text>)";
    return;
  }
  const double scale = (picture_width - 2 * margin) / total;
  for (const FlameBox& placed : layout.boxes) {
    const FlameNode& node = tree[placed.node];
    const Figures& figures = node.figures;
    Box box{margin + placed.start * scale, placed.width * scale, std::size_t{node.extent.depth} * row_height,
            colours::neutral};
    if (placed.merged == 0) {
      box.fill = presenter.fill(figures);
      box.mark = mark_of(figures);
      write_box(box, presenter.label(figures.function),
                presenter.name(figures.function) + "\n" + presenter.describe(figures),
                box.mark == Mark::removed ? figures.self.before : 0, out);
      continue;
    }
    const Cost removed = node.removed_onwards;
    const double removed_width = std::min(box.width, size_of({.before = removed}) * scale);
    if (box.width - removed_width > 0.1) {
      write_box({box.x, box.width - removed_width, box.y, box.fill}, "", readable_count(placed.merged) + " narrow", 0,
                out);
    }
    if (removed != 0) {
      write_box({box.x + box.width - removed_width, removed_width, box.y, box.fill, Mark::removed}, "",
                "Narrow paths that were removed: " + presenter.cost(removed), removed, out);
    }
  }
}

void write_legend(const std::vector<LegendEntry>& legend, std::size_t y, Output& out) {
  double x = margin;
  for (const LegendEntry& entry : legend) {
    const double width = static_cast<double>(entry.label.size()) * character_width + 8;
    write_box({x, width, y, entry.fill, entry.mark}, entry.label, entry.label, 0, out);
    x += width + 4;
  }
}

// A pixel, or more where thin and very deep paths would give more boxes than a browser can bear.
double narrowest_box(const PathTable& paths) {
  const double pixel = paths.extent(PathTable::root).width / picture_width;
  int pixels = 1;
  for (; pixels < widest_merged_box; pixels *= 2) {
    std::size_t boxes = 0;
    for (const CallNodeId node : paths.ids()) boxes += paths.extent(node).width >= pixels * pixel;
    if (boxes <= most_boxes) break;
  }
  return pixels * pixel;
}

struct HeadingLine {
  std::string_view style;
  std::string text;
};

std::vector<HeadingLine> heading_of(const Presenter& presenter, const PathTable& paths, bool with_heading) {
  std::vector<HeadingLine> lines;
  if (with_heading) lines = {{"heading", presenter.title()}, {"plain", presenter.summary()}};
  if (const Diff* diff = presenter.diff()) {
    lines.push_back(
        {"plain", fmt::format("Removed paths: {}. New paths: {}. Each path takes the room of its larger self cost.",
                              presenter.cost(diff->removed_cost), presenter.cost(diff->added_cost))});
  }
  if (paths.estimated()) lines.push_back({"warning", std::string(estimate_note)});
  if (!with_heading) return lines;
  constexpr std::size_t most_lines = 8;
  for (const Finding& finding : presenter.findings()) {
    if (finding.severity == Severity::note || lines.size() == most_lines) break;
    lines.push_back({"warning", fmt::format("{}: {}", name_of(finding.severity), printable(finding.message))});
  }
  return lines;
}

// Numbers each distinct key in the order of first use, and collects one JSON value for each.
template <class Key>
class JsonTable {
 public:
  template <class MakeValue>
  std::size_t index_of(const Key& key, MakeValue make_value) {
    const auto [entry, is_new] = indexes_.try_emplace(key, indexes_.size());
    if (is_new) values_.append(values_.empty() ? "" : ",\n").append(xml_text(make_value()));
    return entry->second;
  }
  [[nodiscard]] const std::string& values() const { return values_; }

 private:
  absl::flat_hash_map<Key, std::size_t> indexes_;
  std::string values_;
};

// Four numbers a node: how far back its parent is, and its rows in the tables of functions, costs and fills.
void write_tree(const Presenter& presenter, const PathTable& paths, Output& out) {
  JsonTable<FunctionId> functions;
  JsonTable<std::tuple<Cost, Cost, Cost, Cost, Verdict, Verdict, Presence, Origin, bool, double, Cost>> costs;
  JsonTable<std::uint32_t> fills;
  // Outside a comparison, the fill of a function's plain frames is always the same.
  IdVector<FunctionId, std::optional<Colour>> plain_fills(presenter.profile().functions.size());
  const auto fill_of = [&](const Figures& figures) {
    if (presenter.diff() || figures.inlined || !figures.function) return presenter.fill(figures);
    std::optional<Colour>& fill = plain_fills[figures.function];
    return fill ? *fill : fill.emplace(presenter.fill(figures));
  };
  out << R"(<metadata id="tree">{"nodes":[)";
  for (const CallNodeId node : paths.ids()) {
    const Figures figures = paths.figures(node);
    const PathTable::Extent& extent = paths.extent(node);
    const Colour fill = fill_of(figures);
    if (node != PathTable::root) out << ',';
    // libxml2 refuses a run of text above 10 MB.
    if (node.index() % 100'000 == 99'999) out << "<!---->\n";
    out << (node == PathTable::root ? 0 : node.index() - paths.parent(node).index()) << ',';
    out << functions.index_of(figures.function, [&] {
      const std::string name = presenter.name(figures.function);
      const std::string label = presenter.label(figures.function);
      return fmt::format("[{},{}]", json_string(name), label == name ? "0" : json_string(label));
    }) << ',';
    out << costs.index_of({figures.self.before, figures.self.after, figures.inclusive.before, figures.inclusive.after,
                           figures.self.verdict, figures.inclusive.verdict, figures.presence, figures.origin,
                           figures.inlined, extent.width, extent.removed},
                          [&] {
                            return fmt::format(R"([{},{},"{}",{}])", extent.width, extent.removed,
                                               name_of(mark_of(figures)), json_string(presenter.describe(figures)));
                          })
        << ',';
    out << fills.index_of(fill.rgb, [&] { return json_string(fill.hex()); });
  }
  const bool width_is_cost = !presenter.diff() && paths.extent(PathTable::root).width == size_of(presenter.total());
  out << "],\n\"functions\":[" << functions.values() << "],\n\"costs\":[" << costs.values();
  out.print("],\n\"fills\":[{}],\"whole\":\"{}\",\"before\":{}}}</metadata>\n", fills.values(),
            width_is_cost ? "total" : "width", presenter.total().before);
}

}  // namespace

void write_flame_svg(const Presenter& presenter, const PathTable& paths, bool with_heading, Output& out) {
  FlameTree tree(paths, Direction::top_down);
  const double total = paths.extent(PathTable::root).width;
  const FlameLayout layout = tree.lay_out({.to = total, .narrowest = narrowest_box(paths)});
  const std::vector<HeadingLine> heading = heading_of(presenter, paths, with_heading);
  const std::size_t legend_y = margin + heading.size() * 20;
  const std::size_t top = legend_y + 54;

  out.print(R"(<svg xmlns="http://www.w3.org/2000/svg" id="flame" width="{0}" height="{1}" viewBox="0 0 {0} {1}">)",
            picture_width, top + std::size_t{layout.levels} * row_height + margin);
  if (with_heading) out.print("<title>{}</title>", xml_text(presenter.title()));
  out << "\n<style>" << assets::flame_css << "</style>\n"
      << R"svg(<defs><pattern id="hatch" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">)svg"
      << R"(<rect width="1.2" height="5" fill-opacity="0.28"/></pattern></defs>)"
      << R"(<rect id="paper" width="100%" height="100%" fill="#ffffff"/>)" << '\n';
  for (std::size_t line = 0; line < heading.size(); ++line) {
    out.print("<text class=\"{}\" x=\"{}\" y=\"{}\">{}</text>\n", heading[line].style, margin, margin + 12 + line * 20,
              xml_text(cut_to(heading[line].text, 170)));
  }
  write_legend(paths.legend(presenter), legend_y, out);
  out.print("<g id=\"boxes\" transform=\"translate(0 {0})\" data-top=\"{0}\">\n", top);
  write_boxes(presenter, tree, layout, out);
  out << "</g>\n";
  write_tree(presenter, paths, out);
  out << "<script><![CDATA[\n" << assets::flame_js << "]]></script>\n</svg>\n";
}

}  // namespace proflens
