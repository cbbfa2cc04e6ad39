#include "readers/oprofile/oprofile_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <pugixml.hpp>

#include "model/profile_builder.h"
#include "support/error.h"
#include "support/text.h"

namespace proflens {
namespace {

using Node = pugi::xml_node;
using Text = std::string_view;

Text attribute(Node node, const char* name) { return node.attribute(name).value(); }
bool is_named(Node node, Text name) { return node.name() == name; }

class ReportReader {
 public:
  ReportReader(Node root, Text source, Text file, bool keeps_lines, Profile& profile)
      : root_(root), source_(source), file_(file), keeps_lines_(keeps_lines), profile_(profile), builder_(profile) {}

  void run() {
    profile_.has_stacks = false;
    profile_.description.details = {{"report", std::string(trim(attribute(root_, "title")))},
                                    {"processor", std::string(attribute(root_, "cputype"))}};
    read_events();
    read_symbol_tables();
    find_listed_symbols();
    graph_.self_costs = graph_.arc_costs = CostMatrix(profile_.metrics.size());
    for (const Listed& listed : listed_) add_self_costs(listed);
    for (const Listed& listed : listed_) gather_arcs(listed);
    add_arcs();
  }

 private:
  using Costs = std::vector<Cost>;

  struct Listed {
    Node symbol;
    // The program or thread that it is listed under.
    std::size_t scope;
    ModuleId program;
    FunctionId function;
  };
  struct SymbolData {
    Node data;
    FunctionId function;
    std::map<unsigned, Node> details;
  };

  [[nodiscard]] Error error(Node node, Text cause) const {
    const Text before = source_.substr(0, std::max<std::ptrdiff_t>(node.offset_debug(), 0));
    return error_at_line(file_, 1 + std::ranges::count(before, '\n'), cause);
  }

  void read_events() {
    std::map<Text, MetricId> events;
    for (const Node event : root_.child("setup").children("eventsetup")) {
      constexpr std::size_t most_counters = 64;
      if (profile_.metrics.size() == most_counters) throw error(event, fmt::format("over {} events", most_counters));
      events[attribute(event, "id")] = add_metric(attribute(event, "eventname"));
      profile_.description.details.emplace_back(fmt::format("{} per sample", attribute(event, "eventname")),
                                                attribute(event, "setupcount"));
    }
    if (events.empty()) add_metric("timer");
    classes_[""] = MetricId(0);
    for (const Node known : root_.child("classes").children("class")) {
      const auto event = events.find(attribute(known, "event"));
      classes_[attribute(known, "name")] = event == events.end() ? MetricId(0) : event->second;
    }
  }

  MetricId add_metric(Text name) {
    return profile_.metrics.add({.name = std::string(name), .unit = "samples", .samples = 0});
  }

  void read_symbol_tables() {
    for (const Node data : root_.child("symboltable").children("symboldata"))
      symbols_[attribute(data, "id")].data = data;
    if (!keeps_lines_) return;
    for (const Node details : root_.child("detailtable").children("symboldetails")) {
      for (const Node detail : details.children("detaildata")) {
        symbols_[attribute(details, "id")].details[detail.attribute("id").as_uint()] = detail;
      }
    }
  }

  // The nesting is binary/[module]/symbol or process/thread/module/symbol.
  void find_listed_symbols() {
    std::size_t scope = 0;
    const auto add_scope = [&](Node holder, ModuleId program) {
      ++scope;
      for_each_symbol(holder, program, [&](Node symbol, ModuleId module) {
        listed_.push_back({symbol, scope, program, function_of(symbol, module)});
      });
    };
    for (const Node binary : root_.children("binary")) add_scope(binary, builder_.module(attribute(binary, "name")));
    for (const Node process : root_.children("process")) {
      const ModuleId program = builder_.module(attribute(process, "name"));
      add_scope(process, program);
      for (const Node thread : process.children("thread")) add_scope(thread, program);
    }
  }

  template <class Visit>
  void for_each_symbol(Node holder, ModuleId program, Visit visit) {
    for (const Node child : holder.children()) {
      if (is_named(child, "symbol")) visit(child, program);
      if (!is_named(child, "module")) continue;
      const ModuleId module = builder_.module(attribute(child, "name"));
      for (const Node symbol : child.children("symbol")) visit(symbol, module);
    }
  }

  // An id stands for one name in one image, so the first mention decides the module.
  FunctionId function_of(Node symbol, ModuleId module) {
    SymbolData& known = symbols_[attribute(symbol, "idref")];
    if (known.function) return known.function;
    if (!known.data)
      throw error(symbol, fmt::format("symbol {} is not in the symbol table", attribute(symbol, "idref")));
    const Text name = attribute(known.data, "name");
    known.function = builder_.function(name.empty() || name == "(no symbols)" ? pseudo::unknown : name, module,
                                       builder_.file(attribute(known.data, "file")));
    if (keeps_lines_) profile_.functions[known.function].line = known.data.attribute("line").as_uint();
    return known.function;
  }

  [[nodiscard]] Costs counts_of(Node node) const {
    Costs costs(profile_.metrics.size());
    for (const Node count : node.children("count")) {
      const auto metric = classes_.find(attribute(count, "class"));
      const auto value = parse_integer<Cost>(trim(count.child_value()));
      if (metric == classes_.end()) throw error(count, "a count is of a class that is not declared");
      if (!value || *value < 0) throw error(count, "a count is not a whole number");
      add_checked(costs[metric->second.index()], *value);
    }
    return costs;
  }

  void add_self_costs(const Listed& listed) {
    Costs left = counts_of(listed.symbol);
    for (const MetricId metric : profile_.metrics.ids()) *profile_.metrics[metric].samples += left[metric.index()];
    const auto add_row = [&](LocationId location, const Costs& costs) {
      graph_.self_locations.push_back(location);
      std::ranges::copy(costs, graph_.self_costs.add_row().begin());
    };
    // Details share the symbol's count out among lines, and never add to it.
    std::map<unsigned, Node>& details = symbols_[attribute(listed.symbol, "idref")].details;
    const pugi::xml_attribute last = listed.symbol.attribute("detailhi");
    auto detail = details.lower_bound(listed.symbol.attribute("detaillo").as_uint());
    for (; last && detail != details.end() && detail->first <= last.as_uint(); detail = details.erase(detail)) {
      const unsigned line = detail->second.attribute("line").as_uint();
      if (line == 0) continue;
      Costs costs = counts_of(detail->second);
      for (std::size_t metric = 0; metric < costs.size(); ++metric) {
        costs[metric] = std::min(costs[metric], left[metric]);
        left[metric] -= costs[metric];
      }
      const FileId file = builder_.file(attribute(detail->second, "file"));
      add_row(builder_.location(listed.function, file ? file : profile_.functions[listed.function].file, line), costs);
    }
    add_row(builder_.location(listed.function), left);
  }

  // An arc is listed under both of its ends, and a threshold can prune either copy.
  void gather_arcs(const Listed& listed) {
    for (const bool outgoing : {true, false}) {
      for_each_symbol(listed.symbol.child(outgoing ? "callees" : "callers"), listed.program,
                      [&](Node other, ModuleId module) {
                        if (other.attribute("self").as_bool()) return;
                        const FunctionId function = function_of(other, module);
                        Costs& costs = outgoing ? arcs_[{listed.function, function, listed.scope}]
                                                : arcs_[{function, listed.function, listed.scope}];
                        costs.resize(profile_.metrics.size());
                        std::ranges::transform(costs, counts_of(other), costs.begin(), std::ranges::max);
                      });
    }
  }

  void add_arcs() {
    for (const auto& [ends, costs] : arcs_) {
      graph_.arcs.push_back({builder_.location(std::get<0>(ends)), std::get<1>(ends)});
      std::ranges::copy(costs, graph_.arc_costs.add_row().begin());
    }
  }

  Node root_;
  Text source_;
  Text file_;
  // Functions have their files either way, which tell namesakes apart.
  bool keeps_lines_;
  Profile& profile_;
  ArcGraph& graph_ = profile_.graph;
  ProfileBuilder builder_;
  std::map<Text, MetricId> classes_;
  std::map<Text, SymbolData> symbols_;
  std::vector<Listed> listed_;
  std::map<std::tuple<FunctionId, FunctionId, std::size_t>, Costs> arcs_;
};

}  // namespace

bool looks_like_oprofile(Bytes head) {
  const Text text = trim(as_text(head));
  return text.starts_with('<') && contains(text, "<profile") && contains(text, "schemaversion");
}

Profile read_oprofile(Input& input, const LoadOptions& options) {
  const Text text = input.text();
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    throw error_at_line(input.name(), 1 + std::ranges::count(text.substr(0, parsed.offset), '\n'),
                        fmt::format("the XML is cut or damaged ({})", parsed.description()));
  }
  const Node root = document.child("profile");
  if (!root) throw error_at_line(input.name(), 1, "the outermost element is not <profile>");
  Profile profile;
  ReportReader(root, text, input.name(), options.lines, profile).run();
  return profile;
}

}  // namespace proflens
