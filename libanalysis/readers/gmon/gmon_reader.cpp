#include "readers/gmon/gmon_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "readers/gmon/attribution.h"
#include "readers/gmon/gmon_file.h"
#include "readers/gmon/program_search.h"
#include "readers/reader_findings.h"

namespace proflens {
namespace {

using namespace gmon;

// The old BSD layout gives no rate. Nearly every system ticks at this one.
constexpr std::uint32_t usual_rate = 100;

// Returns the cost of one tick.
Cost add_metric(const Data& data, Profile& profile) {
  const std::uint64_t rate = data.rate != 0 ? data.rate : data.is_timed() ? usual_rate : 1;
  const bool has_fraction = !data.is_timed() && rate > 1;
  profile.metrics.add({.name = "time",
                       .unit = data.is_timed() ? "ns" : data.unit,
                       .decimals = has_fraction ? 9 : 0,
                       .samples = data.ticks});
  const Cost tick = data.is_timed() || has_fraction ? std::max<Cost>(1, (1'000'000'000 + rate / 2) / rate) : 1;
  if (data.ticks > static_cast<std::uint64_t>(INT64_MAX / tick)) fail_cost_overflow();
  return tick;
}

Description describe(const Data& data) {
  const char* const layout = data.is_gnu ? "GNU" : data.rate != 0 ? "4.4BSD" : "old BSD";
  const std::string rate =
      data.rate != 0 ? std::to_string(data.rate) : fmt::format("not given; taken as {}", usual_rate);
  Description description;
  description.details = {{"layout", fmt::format("{}, {}-bit, {}-endian", layout, 8 * data.pointer_size,
                                                data.order == std::endian::big ? "big" : "little")},
                         {"arcs", readable_count(data.arcs.size())},
                         {data.counts_calls() ? "calls" : "samples in arcs", readable_count(data.calls)}};
  if (data.is_timed()) description.details.emplace_back("rate in Hz", rate);
  return description;
}

void charge_to_unknown(const Data& data, Cost tick, ModuleId module, ProfileBuilder& builder) {
  if (data.ticks == 0 && data.arcs.empty()) return;
  ArcGraph& graph = builder.profile().graph;
  const FunctionId unknown = builder.function(pseudo::unknown, module);
  graph.self_locations.push_back(builder.location(unknown));
  graph.self_costs.add_row().front() = static_cast<Cost>(data.ticks) * tick;
  if (!data.arcs.empty()) graph.arcs.push_back({builder.location(unknown), unknown, data.calls});
}

void add_file_findings(const Data& data, std::vector<Finding>& findings) {
  if (data.is_cut) findings.push_back(unfinished_file("it ends in the middle of a record"));
  if (data.skipped_blocks > 0) findings.push_back(skipped_records(data.skipped_blocks, "counts of basic blocks"));
}

Finding missing_symbols(const Module& module) {
  return {
      .code = "missing-symbols",
      .share = 1,
      .message = fmt::format("{} is stripped, so most of its functions have no name.", module.found_at),
      .fix = "Name the program as it was before stripping with --binary, or its debug file's folder with --debug-dir.",
      .modules = {module.path}};
}

}  // namespace

bool looks_like_gmon(Bytes head) { return has_gnu_header(head) || has_bsd_header(head); }

Profile read_gmon(Input& input, const LoadOptions& options) {
  Data data = parse_file(input.bytes(), input.name());
  input.release(input.bytes());
  FoundProgram found = find_program(data, input.name(), options.search);
  const bool is_wrong = found.module.status == BinaryStatus::mismatched;
  if (is_wrong && !options.accept_wrong_binary && options.keep_functions) {
    throw file_error(input.name(), fmt::format("wrong-binary: {} {}", found.finding->message, found.finding->fix));
  }
  if (found.load_address != 0) data.subtract(found.load_address);

  Profile profile{.description = describe(data), .has_stacks = false};
  const Cost tick = add_metric(data, profile);
  profile.graph.self_costs = CostMatrix(1);
  profile.graph.has_call_counts = data.counts_calls() && !data.arcs.empty();
  const ModuleId module = found.module.path.empty() ? ModuleId() : profile.modules.add(found.module);
  const Program* const program = found.program ? &*found.program : nullptr;

  // The file names no program, so a report must say which one was taken.
  if (program) profile.description.command = found.module.found_at;

  ProfileBuilder builder(profile);
  Evidence evidence;
  if (program && options.keep_functions) {
    evidence = attribute(data, tick, *program, module, builder, options);
  } else {
    charge_to_unknown(data, tick, is_wrong ? ModuleId() : module, builder);
  }

  // What else is wrong with another program's profile would only mislead.
  if (!is_wrong) {
    profile.findings = examine(data, program, evidence);
    auto few = few_samples(data.ticks,
                           "Give the program more work, or set GMON_OUT_PREFIX and name the files of several runs.");
    if (few && !data.is_cut) profile.findings.push_back(std::move(*few));
  }
  add_file_findings(data, profile.findings);
  if (found.module.status == BinaryStatus::stripped) profile.findings.push_back(missing_symbols(found.module));
  if (found.finding) profile.findings.push_back(std::move(*found.finding));
  return profile;
}

}  // namespace proflens
