// profile_targets.cpp: reads a profile of each format, and then puts it through an analysis or a writer.
#include <libdeflate.h>
#include <zstd.h>

#include <algorithm>

#include "analysis/expand_arcs.h"
#include "analysis/merge.h"
#include "analysis/selection.h"
#include "fuzz/targets.h"
#include "readers/callgrind/callgrind_reader.h"
#include "readers/folded/folded_reader.h"
#include "readers/gmon/gmon_reader.h"
#include "readers/gperftools/gperftools_reader.h"
#include "readers/load_profile.h"
#include "readers/oprofile/oprofile_reader.h"
#include "readers/perf/perf_reader.h"
#include "readers/perf_script/perf_script_reader.h"
#include "readers/pprof/pprof_reader.h"
#include "readers/snapshot/snapshot_format.h"
#include "readers/snapshot/snapshot_reader.h"
#include "support/error.h"
#include "support/text.h"
#include "writers/diff_report.h"
#include "writers/export_formats.h"
#include "writers/findings_writer.h"
#include "writers/reports.h"

namespace proflens::fuzz {
namespace {

void check_costs(const Profile& profile, MetricId metric) {
  const FunctionCosts costs = function_costs(profile, metric);
  const Cost total = profile.metrics[metric].total;
  Cost self = 0;
  for (const FunctionCost& cost : costs.of) self += cost.self;
  require(self == total, "self costs add up to the total");
  if (std::ranges::any_of(profile.samples, [](const Sample& sample) { return sample.weight < 0; })) return;
  if (std::ranges::any_of(costs.of, [](const FunctionCost& cost) { return cost.self < 0; })) return;
  for (const FunctionCost& cost : costs.of) {
    require(cost.inclusive >= cost.self && cost.inclusive <= total, "inclusive cost lies between self and the total");
  }
}

void export_and_read_back(const Profile& profile, const ExportFormat& format, MetricId metric, const Sandbox& sandbox) {
  std::string text;
  Output out = Output::to_string(text);
  format.write(format.needs_stacks ? expand_arcs(profile) : profile, {.metric = metric, .jobs = 1}, out);
  out.commit();
  if (format.name != "snapshot" && format.name != "callgrind" && format.name != "pprof") return;
  try {
    const Profile again = load_profile(Input::from_memory(text, sandbox.path("export")), sandbox.options());
    const Cost total = profile.metrics[metric].total;
    require(total == 0 || std::ranges::count(again.metrics, total, &Metric::total) != 0 || format.name == "pprof",
            "an export keeps the total");
  } catch (const Error& error) {
    // A recursive function's calls can add up to more than the total.
    require(contains(error.what(), "64 bits"), std::string("an export can be read: ") + error.what());
  }
}

void report(const Profile& profile, MetricId metric, std::size_t variant) {
  const ReportOptions options{metric, static_cast<ReportFormat>(variant % 3)};
  std::string text;
  Output out = Output::to_string(text);
  switch (variant / 3 % 7) {
    case 0:
      write_flat_report(profile, options, out);
      write_info(profile, options.format, out);
      write_findings(findings_of_all_events(profile), options.format, out);
      break;
    case 1:
      write_tree_report(profile, options, 0, out);
      break;
    case 2:
      write_cycle_report(profile, options, out);
      break;
    case 3:
      if (profile.functions.empty()) break;
      write_neighbour_report(profile, options, profile.functions.back().name, Neighbours::callers, out);
      break;
    case 4:
      write_flat_report(select(profile, {.focus = "[a-m]", .hide = "^p", .repaired = false}), options, out);
      break;
    case 5:
      write_flat_report(merge_profiles({profile, profile}), options, out);
      break;
    default: {
      require(!has_real_change(compare_profiles({&profile}, {&profile})), "a profile does not differ from itself");
      const Profile part = select(profile, {.focus = "[b-l]", .hide = "^m"});
      const Diff diff = compare_profiles({&profile}, variant % 2 == 0 ? Runs{&part} : Runs{&part, &profile},
                                         {.normalize = variant % 5 == 0, .jobs = 1});
      write_diff_text(diff, {}, out);
      write_diff_json(diff, {}, out);
    }
  }
}

// The input's size picks the options and what is done with the profile, so a reproducer is a plain profile.
template <bool (*recognise)(Bytes)>
bool fuzz_profile(std::string_view input, const Sandbox& sandbox) {
  if (!recognise(as_bytes(input))) return false;
  // Some formats come in whole words only.
  const std::size_t variant = input.size() + input.size() / 8 + input.size() / 64;
  LoadOptions options = sandbox.options(variant);
  if (recognise == looks_like_gmon) {
    for (const char* machine : {"x86_64", "i386", "aarch64", "arm", "powerpc"})
      options.search.binaries.push_back(sandbox.path("gmon/known_calls-") + machine);
  }
  const std::string name = sandbox.path("input");
  Profile profile;
  try {
    profile = load_profile(Input::from_memory(std::string(input), name), options);
  } catch (const Error& error) {
    require(std::string_view(error.what()).starts_with(name), "an error names the file");
    return false;
  }
  const MetricId metric(variant % profile.metrics.size());
  try {
    check_costs(profile, metric);
    if (variant % 2 == 0) {
      export_and_read_back(profile, export_formats()[variant / 2 % export_formats().size()], metric, sandbox);
    } else {
      report(profile, metric, variant / 2);
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): negative costs and overflow are rightly refused
  }
  return true;
}

void append_number(std::string& bytes, std::uint64_t value, std::size_t size) {
  for (std::size_t byte = 0; byte < size; ++byte) bytes += static_cast<char>(value >> 8 * byte);
}

// Takes a whole file, or bare sections, which it compresses and gives a checksum.
bool fuzz_snapshot(std::string_view input, const Sandbox& sandbox) {
  if (looks_like_snapshot(as_bytes(input))) return fuzz_profile<looks_like_snapshot>(input, sandbox);
  std::string file(snapshot::magic);
  append_number(file, snapshot::version, 4);
  for (const std::string_view section : parts_of(input, snapshot::section_count)) {
    std::string stored(ZSTD_compressBound(section.size()), '\0');
    stored.resize(ZSTD_compress(stored.data(), stored.size(), section.data(), section.size(), -5));
    append_number(file, section.size(), 8);
    append_number(file, stored.size(), 8);
    file += stored;
  }
  append_number(file, libdeflate_crc32(0, file.data(), file.size()), 4);
  return fuzz_profile<looks_like_snapshot>(file, sandbox);
}

}  // namespace

std::vector<Target> profile_targets() {
  return {{"perf", fuzz_profile<looks_like_perf>},
          {"gmon", fuzz_profile<looks_like_gmon>},
          {"callgrind", fuzz_profile<looks_like_callgrind>},
          {"snapshot", fuzz_snapshot},
          {"pprof", fuzz_profile<looks_like_pprof>},
          {"gperftools", fuzz_profile<looks_like_gperftools>},
          {"oprofile", fuzz_profile<looks_like_oprofile>},
          {"folded", fuzz_profile<looks_like_folded>},
          {"perf-script", fuzz_profile<looks_like_perf_script>}};
}

}  // namespace proflens::fuzz
