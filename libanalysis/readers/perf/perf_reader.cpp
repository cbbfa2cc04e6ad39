#include "readers/perf/perf_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "readers/perf/sample_collector.h"
#include "readers/perf/sample_sequencer.h"
#include "readers/perf/stack_walker.h"
#include "support/ordered_pipeline.h"
#include "symbolize/symbolize.h"
#include "validate/validate.h"

namespace proflens {
namespace perf {
namespace {

// More would only wait for the serial stages, each with a cache of its own.
constexpr unsigned most_walkers = 32;

struct Streams {
  std::vector<RecordStream> streams;
  // 0 if unknown.
  std::uint64_t bytes = 0;
  std::vector<std::shared_ptr<const MappedFile>> further_files;
};

Streams open_streams(Input& input, RecordingHeader& header) {
  Streams opened;
  if (header.is_piped && input.is_stream()) {
    const ByteStream stream = input.take_stream();
    std::array<std::uint8_t, 16> known_header{};
    read_fully(stream, known_header);
    opened.streams.emplace_back(stream_source(stream), header.file, header.data_offset, header.byte_order);
    return opened;
  }
  const Bytes whole = input.bytes();
  if (!header.is_piped) header.read_sections(whole);
  const Bytes records =
      header.is_piped ? whole.subspan(header.data_offset) : whole.subspan(header.data_offset, header.data_size);
  opened.streams.emplace_back(mapped_source(records, [&input](Bytes part) { input.release(part); }), header.file,
                              header.data_offset, header.byte_order);
  opened.bytes = records.size();

  // An unfinished header cannot say that it is a folder's, but its name can.
  const bool is_folder = header.is_directory || (!header.unfinished.empty() && header.file.ends_with("/data"));
  for (std::string path;
       is_folder && is_regular_file(path = fmt::format("{}.{}", header.file, opened.further_files.size()));) {
    const auto file = opened.further_files.emplace_back(MappedFile::open(path));
    opened.streams.emplace_back(mapped_source(file->bytes(), [file](Bytes part) { file->release(part); }), path, 0,
                                header.byte_order);
    opened.bytes += file->bytes().size();
  }
  if (header.is_directory && opened.further_files.empty()) {
    throw file_error(
        header.file,
        "this is the head of a `perf record --threads` folder, but data.0 is not beside it. Name the folder");
  }
  return opened;
}

void describe_events(RawProfile& raw, const RecordingHeader& header) {
  Profile& profile = raw.profile;
  std::map<std::string, int> uses;
  for (const Event& event : header.events) {
    const EventAttr& attr = event.attr;
    std::string name = header.name_of(event);
    if (const int use = ++uses[name]; use > 1) name += fmt::format("#{}", use);
    const bool is_time = attr.counts_time() || name.starts_with("offcpu-time");
    const bool counts_each = !attr.has(Flag::frequency) && attr.period == 1 && !is_time;
    profile.metrics.add(
        {.name = std::move(name), .unit = is_time ? "ns" : "count", .exact = counts_each, .samples = 0});
    raw.limits.add({attr.has(BranchFlag::call_stack) ? 0 : attr.most_frames, attr.dump_bytes});
  }
  for (Sample& sample : profile.samples) {
    if (sample.metric != off_cpu_metric) continue;
    sample.metric = MetricId(header.events.size());
    if (profile.metrics.contains(sample.metric)) continue;
    profile.metrics.add({.name = "off-cpu", .unit = "ns", .samples = 0});
    raw.limits.add(raw.limits.front());
  }
}

// perf adds a dummy event of its own, to carry the mappings.
void drop_dummy_events(Profile& profile, const RecordingHeader& header) {
  IdVector<MetricId, Metric> kept;
  IdVector<MetricId, MetricId> new_id;
  for (const MetricId id : profile.metrics.ids()) {
    const bool is_dummy = id.index() < header.events.size() && header.events[id.index()].attr.is_dummy() &&
                          profile.metrics[id].samples == 0U;
    new_id.add(is_dummy ? MetricId() : kept.add(profile.metrics[id]));
  }
  if (kept.size() == profile.metrics.size()) return;
  profile.metrics = std::move(kept);
  for (Sample& sample : profile.samples) sample.metric = new_id[sample.metric];
  for (Finding& finding : profile.findings) finding.metric = finding.metric ? new_id[finding.metric] : MetricId();
}

void describe_recording(Profile& profile, const RecordingHeader& header, const RecordingTally& tally) {
  profile.description.command = header.command();
  const bool has_times = tally.first_time <= tally.last_time;
  for (auto& [label, value] : std::initializer_list<std::pair<std::string, std::string>>{
           {"recorder", header.recorder_version},
           {"host", header.host},
           {"kernel", header.kernel_release},
           {"architecture", header.machine},
           {"processor", header.processor},
           {"duration",
            has_times ? fmt::format("{:.3f} s", static_cast<double>(tally.last_time - tally.first_time) / 1e9) : ""}}) {
    if (!value.empty()) profile.description.details.emplace_back(label, value);
  }
  if (!profile.has_timeline || !has_times) return;
  profile.clock_origin = tally.first_time;
  for (Sample& sample : profile.samples) sample.time -= std::min(sample.time, profile.clock_origin);
}

RawProfile read_addresses(Input& input, RecordingHeader& header, const LoadOptions& options) {
  Streams opened = open_streams(input, header);
  RawProfile raw;
  raw.profile.has_timeline = options.keep_timeline || options.stitch;
  // Growing would copy the table, and pages that are never used cost nothing.
  constexpr std::uint64_t bytes_per_stack = 128, most_reserved = 8 << 20;
  raw.stacks.reserve(std::min(opened.bytes / bytes_per_stack, most_reserved));
  ProfileBuilder builder(raw.profile);
  ModuleCatalog modules(header, options);
  RecordQueue queue(std::move(opened.streams), header);
  SampleSequencer sequencer(queue, header, modules, builder);
  const unsigned jobs = std::min(resolve_jobs(options.jobs), most_walkers);
  std::vector<std::unique_ptr<StackWalker>> walkers(jobs);
  SampleCollector collector(raw, jobs, raw.profile.has_timeline, options.stitch);

  run_ordered_pipeline<SampleBatch>(
      jobs,
      [&](SampleBatch& batch) {
        const double done = static_cast<double>(queue.bytes_read()) / static_cast<double>(opened.bytes);
        options.report("Reading samples", opened.bytes > 0 && done <= 1 ? done : -1);
        batch.clear();
        return sequencer.fill(batch);
      },
      [&](SampleBatch& batch, std::size_t walker) {
        touch_pages(batch.upcoming);
        if (!walkers[walker])
          walkers[walker] = std::make_unique<StackWalker>(modules, header.byte_order, options.stitch);
        batch.walker = walker;
        walkers[walker]->walk(batch);
      },
      [&](const SampleBatch& batch) { collector.collect(batch); }, [&] { modules.read_ahead(); });
  for (const auto& file : opened.further_files) file->require_intact();

  RecordingTally& tally = sequencer.tally();
  tally.cuts = queue.problems();
  tally.damaged_records += collector.damaged_samples();
  if (header.events.empty()) {
    throw tally.cuts.empty()
        ? error_at_offset(header.file, header.data_offset, "the recording ends before it describes any event")
        : Error(tally.cuts.front());
  }
  describe_events(raw, header);
  describe_recording(raw.profile, header, tally);
  collector.finish(modules);
  update_totals(raw.profile);
  add_recording_findings(raw.profile, header, tally);
  return raw;
}

}  // namespace
}  // namespace perf

bool looks_like_perf(Bytes head) { return perf::RecordingHeader::has_magic(head); }

Profile read_perf(Input& input, const LoadOptions& options) {
  perf::RecordingHeader header(input.name(), input.head());
  RawProfile raw = perf::read_addresses(input, header, options);
  validate_and_repair(raw, options);
  Profile profile = symbolize(std::move(raw), options);
  perf::drop_dummy_events(profile, header);
  return profile;
}

}  // namespace proflens
