#include "readers/callgrind/callgrind_reader.h"

#include <algorithm>

#include "readers/callgrind/cost_checks.h"
#include "readers/callgrind/derived_events.h"
#include "readers/callgrind/parsed_file.h"
#include "readers/reader_findings.h"
#include "readers/words.h"
#include "support/text.h"

namespace proflens {
namespace {

using namespace callgrind;

// Some producers leave out a callee's file. Such a call goes to the one function of that name that has a block.
void redirect_calls_without_file(ParsedFile& parsed) {
  IdVector<NameId, std::uint32_t> blocks(parsed.names.size());
  IdVector<NameId, EntryId> block_of(parsed.names.size());
  for (const EntryId id : parsed.entries.ids()) {
    const Entry& entry = parsed.entries[id];
    if (!entry.has_block || entry.role != Role::outermost) continue;
    ++blocks[entry.name];
    block_of[entry.name] = id;
  }
  for (Call& call : parsed.calls) {
    const Entry& callee = parsed.entries[call.callee];
    if (!callee.has_block && !callee.file_was_given && callee.role == Role::outermost && blocks[callee.name] == 1) {
      call.callee = block_of[callee.name];
    }
  }
}

// Folds the entries of each function into one, and drops the calls that only our export's proxies made.
class GraphFolder {
 public:
  GraphFolder(const ParsedFile& parsed, ProfileBuilder& builder)
      : parsed_(parsed), builder_(builder), graph_(builder.profile().graph), functions_(parsed.entries.size()) {}

  void add_self_costs() {
    graph_.self_costs = CostMatrix(events_);
    IdVector<EntryId, bool> listed(parsed_.entries.size());
    for (std::size_t row = 0; row < parsed_.places.size(); ++row) {
      const Place& place = parsed_.places[row];
      const std::span<const Cost> costs = parsed_.place_costs.row(row).first(events_);
      const bool is_free = std::ranges::all_of(costs, [](Cost cost) { return cost == 0; });
      if (is_free && (listed[place.entry] || role_of(place.entry) != Role::outermost)) continue;
      listed[place.entry] = true;
      graph_.self_locations.push_back(location_of(place));
      std::ranges::copy(costs, graph_.self_costs.add_row().begin());
    }
  }

  void add_arcs() {
    graph_.arc_costs = CostMatrix(events_);
    for (std::size_t row = 0; row < parsed_.calls.size(); ++row) {
      const Call& call = parsed_.calls[row];
      if (role_of(call.site.entry) == Role::root || role_of(call.site.entry) == Role::resumed) continue;
      const bool is_counted = !parsed_.header.counts_are_placeholders && role_of(call.callee) != Role::uncounted;
      graph_.arcs.push_back({location_of(call.site), function_of(call.callee), is_counted ? call.count : 0});
      std::ranges::copy(parsed_.call_costs.row(row).first(events_), graph_.arc_costs.add_row().begin());
      graph_.has_call_counts |= graph_.arcs.back().calls > 0;
    }
  }

  // No outermost activation lies inside another of the same function, so their costs add up to its inclusive cost.
  void add_known_inclusive(const EntryCosts& costs) {
    const Header& header = parsed_.header;
    const auto is_reentered = [](const Entry& entry) { return entry.role == Role::reentered; };
    if (!header.has_proxies && std::ranges::none_of(parsed_.entries, is_reentered)) return;

    // Callgrind can be told not to tell the levels of some functions apart.
    IdVector<EntryId, bool> nests(parsed_.entries.size());
    for (const Call& call : parsed_.calls) {
      if (call.callee == call.site.entry) nests[call.callee] = true;
    }
    graph_.known_inclusive = CostMatrix(events_);
    for (const EntryId entry : parsed_.entries.ids()) {
      if (!functions_[entry] || role_of(entry) != Role::outermost || nests[entry]) continue;
      const std::span<const Cost> inclusive = (header.has_proxies ? costs.charged : costs.spent).row(entry.index());
      if (!is_plausible(inclusive, costs.totals)) continue;
      graph_.known_functions.push_back(functions_[entry]);
      std::ranges::transform(inclusive, costs.totals, graph_.known_inclusive.add_row().begin(),
                             [](Cost cost, Cost total) { return std::min(cost, total); });
    }
  }

 private:
  // Calls that are open at the end of the run include the few instructions that Callgrind's self costs leave out.
  static bool is_plausible(std::span<const Cost> inclusive, const IdVector<MetricId, Cost>& totals) {
    return std::ranges::equal(inclusive, totals, [](Cost cost, Cost total) {
      return cost >= 0 && total >= 0 && cost - total <= total / 200 + 16;
    });
  }

  [[nodiscard]] Role role_of(EntryId entry) const { return parsed_.entries[entry].role; }

  FunctionId function_of(EntryId id) {
    if (functions_[id]) return functions_[id];
    const Entry& entry = parsed_.entries[id];
    const FunctionId function = builder_.function(parsed_.names[entry.name], entry.module, entry.file);
    std::uint32_t& line = builder_.profile().functions[function].line;
    if (line == 0) line = entry.line;
    return functions_[id] = function;
  }

  LocationId location_of(const Place& place) {
    return builder_.location(function_of(place.entry), place.file, place.line);
  }

  const ParsedFile& parsed_;
  ProfileBuilder& builder_;
  ArcGraph& graph_;
  const std::size_t events_ = parsed_.header.event_ids.size();
  IdVector<EntryId, FunctionId> functions_;
};

void mark_main_module(Profile& profile) {
  std::string_view command = profile.description.command;
  const std::string_view program = base_name(take_word(command));
  const auto module =
      std::ranges::find(profile.modules, program, [](const Module& known) { return base_name(known.path); });
  if (module != profile.modules.end()) module->is_main = true;
}

}  // namespace

bool looks_like_callgrind(Bytes head) {
  for (std::string_view rest = as_text(head); !rest.empty();) {
    const std::string_view line = trim(TextBlocks::take_line(rest));
    // A folded stack can begin with "events::main".
    const auto has_key = [&](std::string_view key) {
      return line.starts_with(key) && !line.substr(key.size()).starts_with(':');
    };
    if (line == "# callgrind format" || has_key("events:") || has_key("creator:")) return true;
    // Only comments, separators and other header lines come first.
    std::string_view words = line;
    if (!line.empty() && line[0] != '#' && line[0] != '=' && !contains(take_word(words), ":")) return false;
  }
  return false;
}

Profile read_callgrind(Input& input, const LoadOptions& options) {
  Profile profile;
  profile.has_stacks = false;
  ProfileBuilder builder(profile);
  ParsedFile parsed = parse_file(TextBlocks(input, options), builder, options.lines && options.keep_line_costs);
  profile.description = parsed.header.description();
  profile.metrics = parsed.header.metrics();
  profile.graph.costs_are_estimated = parsed.header.costs_are_estimated;
  mark_main_module(profile);

  redirect_calls_without_file(parsed);
  GraphFolder folder(parsed, builder);
  folder.add_self_costs();
  folder.add_arcs();

  const EntryCosts costs = sum_entries(parsed);
  if (std::optional<Finding> cut = find_cut(parsed, costs)) {
    profile.findings.push_back(std::move(*cut));
  } else {
    profile.findings = find_contradictions(parsed, costs);
    if (std::ranges::count(profile.findings, Severity::warning, &Finding::severity) == 0)
      folder.add_known_inclusive(costs);
  }
  if (parsed.unknown_lines > 0) {
    profile.findings.push_back(
        skipped_records(parsed.unknown_lines, "lines of unknown kinds", parsed.first_unknown_line));
  }
  add_derived_events(parsed.header, profile);
  return profile;
}

}  // namespace proflens
