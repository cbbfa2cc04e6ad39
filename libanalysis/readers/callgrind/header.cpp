#include "readers/callgrind/header.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "readers/callgrind/proxies.h"
#include "readers/words.h"
#include "support/error.h"
#include "support/input_limits.h"
#include "support/text.h"

namespace proflens::callgrind {
namespace {

Metric metric_named(std::string_view name, Producer producer) {
  constexpr auto counted = std::to_array<std::string_view>(
      {"Ir",   "Dr",   "Dw",      "I1mr",    "D1mr",    "D1mw",    "ILmr",     "DLmr",        "DLmw",
       "I2mr", "D2mr", "D2mw",    "ILdmr",   "DLdmr",   "DLdmw",   "Bc",       "Bcm",         "Bi",
       "Bim",  "Ge",   "AcCost1", "SpLoss1", "AcCost2", "SpLoss2", "sysCount", "Instructions"});
  Metric metric{.name = std::string(name), .exact = std::ranges::find(counted, name) != counted.end()};
  // Xdebug 3 and pprof put the unit in brackets. Xdebug 2 gives none, and some of its versions name no creator.
  if (const std::size_t bracket = name.find('('); bracket < name.size() - 2 && name.ends_with(')')) {
    metric.unit = name.substr(bracket + 1, name.size() - bracket - 2);
  } else if (name == "Time" && producer == Producer::xdebug) {
    metric.unit = "us";
  } else if (name == "Memory" || name == "Peakmemory") {
    metric.unit = "bytes";
  } else if (name == "ns" || name == "Nanoseconds") {
    metric.unit = "ns";
  }
  return metric;
}

Cost parse_cost(std::string_view word) {
  const auto cost = word.starts_with("0x") ? parse_integer<Cost>(word.substr(2), 16) : parse_integer<Cost>(word);
  if (!cost) throw Error(fmt::format("\"{:.40}\" is not a whole number that fits in 64 bits", word));
  return *cost;
}

}  // namespace

bool Header::read(std::string_view line) {
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) return false;
  const std::string_view key = line.substr(0, colon);
  const std::string_view value = trim(line.substr(colon + 1));
  if (key == "creator") {
    read_creator(value);
  } else if (key == "version") {
    if (value == "0.9.6") producer = Producer::xdebug;
  } else if (key == "cmd") {
    if (command_.empty()) command_ = value;
  } else if (key == "pid") {
    pid_ = value;
  } else if (key == "desc") {
    read_description(line);
  } else if (key == "positions") {
    read_positions(value);
  } else if (key == "events") {
    read_events(value);
  } else if (key == "event") {
    read_event_definition(value);
  } else if (key == "summary" || key == "totals") {
    read_stated(value, key == "summary" ? summary : totals);
  } else {
    return key == "part" || key == "thread";
  }
  return true;
}

void Header::read_creator(std::string_view creator) {
  creator_ = creator;
  producer = creator.starts_with("callgrind-") ? Producer::callgrind
             : creator.starts_with("xdebug")   ? Producer::xdebug
             : creator.starts_with("proflens") ? Producer::proflens
                                               : Producer::unknown;
}

void Header::read_description(std::string_view line) {
  namespace proxy = callgrind_proxy;
  has_proxies |= line == proxy::has_proxies;
  counts_are_placeholders |= line == proxy::counts_are_placeholders;
  costs_are_estimated |= line == proxy::costs_are_estimated;
  if (has_proxies) producer = Producer::proflens;
  if (creator_.empty() && line.starts_with("desc: I1 cache:")) producer = Producer::cachegrind;
  if (!line.starts_with(proxy::event)) return;

  line.remove_prefix(proxy::event.size());
  const std::string_view column = take_word(line);
  const auto decimals = parse_integer<int>(take_word(line));
  const std::string_view kind = take_word(line);
  const auto samples = parse_integer<std::uint64_t>(take_word(line));
  std::string unit(take_word(line));
  // Another program's description can begin with the same word.
  if (!decimals || (kind != "exact" && kind != "sampled")) return;
  std::ranges::replace(unit, '_', ' ');
  described_events_[std::string(column)] = {.name = std::string(trim(line)),
                                            .unit = unit,
                                            .decimals = *decimals,
                                            .exact = kind == "exact",
                                            .samples = samples};
}

void Header::read_positions(std::string_view names) {
  line_position = SIZE_MAX;
  for (positions = 0; !trim(names).empty(); ++positions) {
    if (take_word(names) == "line") line_position = positions;
  }
  if (positions == 0 || positions > 3) throw Error("`positions:` must name one to three of instr, bb and line");
}

// Nothing changes unless the whole line is good, since the parser goes on after a bad last line.
void Header::read_events(std::string_view names) {
  std::set<std::string_view> listed;
  std::size_t events = event_ids.size();
  for (std::string_view rest = names; !rest.empty();) {
    const std::string_view name = take_word(rest);
    if (!listed.insert(name).second) throw Error(fmt::format("event {:.40} is listed twice", name));
    events += event_ids.contains(name) ? 0 : 1;
    if (events > limits::events) throw Error(fmt::format("over the limit of {} events", limits::events));
  }
  if (listed.empty()) throw Error("`events:` names no event");
  ++parts;
  columns.clear();
  while (!names.empty())
    columns.push_back(event_ids.emplace(take_word(names), MetricId(event_ids.size())).first->second);
}

// NAME [= [FACTOR [*]] EVENT {+|- [FACTOR [*]] EVENT}] [: LONG NAME]
void Header::read_event_definition(std::string_view definition) {
  definition = definition.substr(0, definition.find(':'));
  const std::size_t equals = definition.find('=');
  if (equals == std::string_view::npos) return;
  DerivedEvent event{std::string(trim(definition.substr(0, equals)))};
  if (std::ranges::find(derived_events, event.name, &DerivedEvent::name) != derived_events.end()) return;
  if (derived_events.size() >= limits::events) throw Error(fmt::format("over the limit of {} events", limits::events));
  for (std::string_view rest = trim(definition.substr(equals + 1)); !rest.empty();) {
    const Cost sign = rest.starts_with('-') ? -1 : 1;
    if (rest.starts_with('-') || rest.starts_with('+')) rest.remove_prefix(1);
    std::string_view term = rest.substr(0, rest.find_first_of("+-"));
    rest.remove_prefix(term.size());
    term = trim(term);
    const std::string_view factor = term.substr(0, term.find_first_not_of("0123456789"));
    term = trim(term.substr(factor.size()));
    if (term.starts_with('*')) term = trim(term.substr(1));
    event.terms.emplace_back(sign * (factor.empty() ? 1 : parse_cost(factor)), term);
  }
  derived_events.push_back(std::move(event));
}

void Header::read_stated(std::string_view costs, Stated& stated) const {
  if (parts == stated.latest_part) return;
  stated.latest_part = parts;
  ++stated.parts;
  stated.costs.resize(event_ids.size());
  for (const MetricId metric : columns) {
    if (const std::string_view word = take_word(costs); !word.empty())
      add_checked(stated.costs[metric], parse_cost(word));
  }
}

Suffixes Header::suffixes() const {
  if (producer == Producer::proflens) return has_proxies ? Suffixes::namesakes_and_proxies : Suffixes::namesakes;
  return producer == Producer::callgrind ? Suffixes::recursion_and_callers : Suffixes::recursion;
}

IdVector<MetricId, Metric> Header::metrics() const {
  IdVector<MetricId, Metric> all(event_ids.size());
  for (const auto& [name, id] : event_ids) {
    const auto described = described_events_.find(name);
    all[id] = described != described_events_.end() ? described->second : metric_named(name, producer);
  }
  return all;
}

Description Header::description() const {
  Description described{.command = command_};
  if (!creator_.empty()) described.details.emplace_back("creator", creator_);
  if (!pid_.empty()) described.details.emplace_back("pid", pid_);
  if (parts > 1) described.details.emplace_back("parts", std::to_string(parts));
  return described;
}

std::string_view Header::closing_key() const {
  if (producer == Producer::unknown) return "";
  return producer == Producer::callgrind || producer == Producer::proflens ? "totals:" : "summary:";
}

bool Header::lacks_closing_line() const {
  return !closing_key().empty() && (closing_key() == "totals:" ? totals : summary).parts < parts;
}

}  // namespace proflens::callgrind
