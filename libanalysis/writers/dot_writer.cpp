#include "writers/dot_writer.h"

#include "drawing/graph_picture.h"
#include "support/escape.h"
#include "support/short_name.h"

namespace proflens {
namespace {

// Graphviz expands backslash sequences and HTML entities, even in a quoted string.
std::string dot_string(const std::vector<std::string>& lines) {
  // It also refuses a string above 16 kB.
  constexpr std::size_t longest_line = 1000;
  std::string text = "\"";
  for (const std::string& line : lines) {
    if (&line != &lines.front()) text += "\\n";
    for (const char character : cut_to(line, longest_line)) {
      if (character == '"' || character == '\\') text += '\\';
      text += character;
      if (character == '&') text += "amp;";
    }
  }
  return text + '"';
}

}  // namespace

void write_dot_picture(const GraphPicture& picture, std::vector<std::string> caption, Output& out) {
  if (!picture.note.empty()) caption.push_back(picture.note);
  out.print("digraph profile {{\n  graph [label={}, labelloc=t, fontname=Helvetica, ranksep=0.3];\n",
            dot_string(caption));
  out << "  node [shape=box, style=\"filled,rounded\", penwidth=0, fontname=Helvetica, fontsize=11];\n"
      << "  edge [fontname=Helvetica, fontsize=10];\n";
  for (std::size_t index = 0; index < picture.nodes.size(); ++index) {
    const GraphPicture::Node& node = picture.nodes[index];
    out.print("  n{} [label={}, tooltip={}, fillcolor=\"{}\"];\n", index, dot_string(node.lines),
              dot_string({node.name}), node.fill.hex());
  }
  for (const GraphPicture::Group& group : picture.groups) {
    out.print("  subgraph cluster_{} {{ label={}; style=dashed;", group.cycle, dot_string({group.title}));
    for (std::size_t index = 0; index < picture.nodes.size(); ++index) {
      if (picture.nodes[index].cycle == group.cycle) out.print(" n{};", index);
    }
    out << " }\n";
  }
  for (const GraphPicture::Edge& edge : picture.edges) {
    out.print("  n{} -> n{} [label={}, penwidth={:.1f}, color=\"{}\"{}];\n", edge.from, edge.to, dot_string(edge.lines),
              1 + 4 * edge.weight, edge.colour.hex(), edge.dashed ? ", style=dashed" : "");
  }
  out << "}\n";
}

void write_dot(const Profile& profile, const WriteOptions& options, Output& out) {
  const Presenter presenter(profile, options.metric);
  const CallTable calls(profile, options.metric);
  std::vector<std::string> caption{presenter.title(), presenter.summary()};
  if (calls.estimated()) caption.emplace_back("Inclusive costs are estimated.");
  for (const Finding& finding : presenter.findings()) {
    if (finding.severity == Severity::note) break;
    caption.push_back(cut_to(printable(fmt::format("{}: {}", name_of(finding.severity), finding.message)), 160));
  }
  write_dot_picture(picture_of_whole(presenter, calls), std::move(caption), out);
}

}  // namespace proflens
