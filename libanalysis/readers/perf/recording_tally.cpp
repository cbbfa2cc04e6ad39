#include "readers/perf/recording_tally.h"

#include <fmt/format.h>

#include <algorithm>

#include "readers/reader_findings.h"
#include "support/text.h"

namespace proflens::perf {
namespace {

void add_file_findings(Profile& profile, const RecordingHeader& header, const RecordingTally& tally) {
  if (!header.unfinished.empty() || !tally.cuts.empty()) {
    Finding& finding = profile.findings.emplace_back(
        unfinished_file(header.unfinished.empty() ? tally.cuts.front() : header.unfinished,
                        "Let perf finish: stop it with Ctrl-C or SIGINT, not SIGKILL. Check that the disk was not "
                        "full, and that the copy is whole."));
    if (!header.unfinished.empty() && header.build_ids.empty())
      finding.message += " With no table of build-ids, a rebuilt binary may go unnoticed.";
  }
  if (tally.damaged_records > 0) {
    profile.findings.push_back(
        {"damaged-records", Severity::warning, 0,
         fmt::format("Damaged records were left out or read only in part: {}.", readable_count(tally.damaged_records)),
         "Copy the file again, or record again.", tally.first_damage});
  }
  std::uint64_t skipped = header.unknown_sections + tally.hardware_trace_records;
  std::vector<std::string> kinds;
  for (const auto& [type, count] : tally.unknown_records) {
    skipped += count;
    if (kinds.size() < 8) kinds.push_back(fmt::format("{} of type {}", count, type));
  }
  if (tally.hardware_trace_records > 0)
    kinds.push_back(fmt::format("{} of a hardware trace", tally.hardware_trace_records));
  if (header.unknown_sections > 0) kinds.push_back(fmt::format("{} in the header", header.unknown_sections));
  if (skipped == 0) return;
  profile.findings.push_back(
      skipped_records(skipped, "records that proflens does not read", fmt::format("{}", fmt::join(kinds, ", "))));
  profile.findings.back().fix =
      tally.hardware_trace_records > 0
          ? "Turn the trace into samples: perf inject --itrace=i100usg --strip -i perf.data -o samples.data"
          : "None is needed: these records are not samples.";
}

void add_loss_findings(Profile& profile, const RecordingTally& tally) {
  double samples = 0;
  double cpu_time = 0;
  for (const Metric& metric : profile.metrics) {
    samples += static_cast<double>(metric.samples.value_or(0));
    if (metric.unit == "ns" && cpu_time == 0) cpu_time = static_cast<double>(metric.total);
  }
  if (const std::uint64_t lost = std::max(tally.lost_records, tally.lost_samples)) {
    const double share = share_of(static_cast<double>(lost), samples + static_cast<double>(lost));
    profile.findings.push_back({"lost-samples", severity_by_share(share), share,
                                fmt::format("The kernel dropped {} samples, {:.1f}% of all, because perf did not keep "
                                            "up. Busy phases are undercounted.",
                                            readable_count(lost), 100 * share),
                                "Record with a larger buffer or a lower rate: perf record -m 4096 -F 999 ..."});
  }
  if (tally.throttles == 0) return;
  const auto throttled = static_cast<double>(tally.throttled_nanoseconds);
  const auto duration = static_cast<double>(tally.last_time - std::min(tally.first_time, tally.last_time));
  const double share = share_of(throttled, cpu_time > 0 ? cpu_time + throttled : duration);
  profile.findings.push_back(
      {"throttled", severity_by_share(share), share,
       fmt::format("The kernel paused sampling {} times, for about {:.1f}% of the run, because the rate was too high.",
                   readable_count(tally.throttles), 100 * share),
       "Record at a lower rate (perf record -F 999 ...), or raise the limit: sysctl "
       "kernel.perf_event_max_sample_rate=100000"});
}

void add_event_findings(Profile& profile, const RecordingHeader& header) {
  constexpr std::string_view take_more = "Record a longer run, or at a higher rate: perf record -F 10000 ...";
  if (profile.samples.empty()) {
    profile.findings.push_back(
        {"few-samples", Severity::warning, 1, "The recording has no samples.", std::string(take_more)});
  }
  for (const Event& event : header.events) {
    const Metric& metric = profile.metrics[event.metric];
    const std::uint64_t samples = metric.samples.value_or(0);
    if (samples == 0 || contains(metric.name, "offcpu")) continue;
    if (const std::optional<Finding> few = metric.exact ? std::nullopt : few_samples(samples, take_more)) {
      profile.findings.emplace_back(*few).metric = event.metric;
    }
    // Members of a group that is read have the stacks of its leader.
    const auto has_stacks = [&](const Event& other) {
      return (&other == &event || other.attr.has(Field::read)) &&
             (other.attr.has(Field::callchain) || other.attr.has(Field::user_stack) ||
              other.attr.has(BranchFlag::call_stack));
    };
    if (std::ranges::none_of(header.events, has_stacks)) {
      profile.findings.push_back(
          {.code = "no-call-graph",
           .severity = Severity::warning,
           .share = 1,
           .message = "No stacks were recorded. Self costs are right, but inclusive costs leave out all callees.",
           .fix = "Record with stacks: perf record --call-graph dwarf ...",
           .metric = event.metric});
    }
  }
}

}  // namespace

void add_recording_findings(Profile& profile, const RecordingHeader& header, const RecordingTally& tally) {
  add_file_findings(profile, header, tally);
  add_loss_findings(profile, tally);
  add_event_findings(profile, header);
}

}  // namespace proflens::perf
