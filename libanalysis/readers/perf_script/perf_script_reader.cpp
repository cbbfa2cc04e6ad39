#include "readers/perf_script/perf_script_reader.h"

#include <algorithm>

#include "readers/perf_script/script_stacks.h"
#include "readers/reader_findings.h"
#include "readers/sample_sums.h"
#include "readers/text_blocks.h"
#include "readers/words.h"
#include "support/input_limits.h"
#include "support/text.h"

namespace proflens {
namespace {

using namespace perf_script;

bool is_side_record(const SampleLine& sample) { return sample.event.starts_with("PERF_RECORD_"); }

class ScriptParser {
 public:
  ScriptParser(Profile& profile, const LoadOptions& options)
      : profile_(profile), options_(options), builder_(profile), stacks_(builder_, options), sums_(profile) {}

  void run(const TextBlocks& text) {
    text.for_each_line([&](std::string_view line) { add_line(line); });
    add_unended_line(text.unended_line());
    finish_sample();
    if (profile_.has_timeline) {
      profile_.clock_origin = std::ranges::min(profile_.samples, {}, &Sample::time).time;
      for (Sample& sample : profile_.samples) sample.time -= profile_.clock_origin;
    }
    if (skipped_ > 0)
      profile_.findings.push_back(skipped_records(skipped_, "lines that are no samples", first_skipped_));
  }

 private:
  void add_line(std::string_view line) {
    if (line.starts_with('\t')) {
      if (const auto frame = parse_frame_line(line)) return add_frame(*frame, line);
    }
    if (!line.starts_with('#')) line = without_trailing_fields(line);
    if (trim(line).empty()) {
      // Blank lines separate samples only where nothing else does.
      if (!has_sample_line_) finish_sample();
    } else if (line.starts_with("PERF_RECORD_")) {
      finish_sample();
    } else if (line.starts_with("# ") || trim(line) == "#") {
      add_comment(line);
    } else {
      add_other_line(line);
    }
  }

  void add_other_line(std::string_view line) {
    const SampleLine sample = parse_sample_line(line);
    const bool is_indented = is_blank(line[0]);
    if (sample.time || sample.has_address() || (sample.is_certain() && !(is_indented && sample.comm.empty()))) {
      return start_sample(sample, line);
    }
    if (const auto source = parse_source_line(line); source && open_) {
      take_only_frame();
      if (stacks_.has_frames()) stacks_.add_source(*source);
      return;
    }
    // A number alone is a thread or a period, unless it fills the column of an address.
    const bool is_number = (sample.tid || sample.period) && sample.comm.empty() && trim(sample.rest).empty() &&
                           !SampleLine{.rest = line}.has_address();
    const auto frame = is_indented && !is_number ? parse_frame_line(line) : std::nullopt;
    // A call chain that was indented with spaces.
    if (frame && open_ && !find_only_frame(open_->rest)) return add_frame(*frame, line);
    if (frame && !sample.tid) return start_sample({.rest = line}, line);
    // Once samples have shown a time or an event, a line with neither is some message.
    if (has_certain_samples_) return skip(line);
    start_sample(sample, line);
  }

  void add_frame(const FrameLine& frame, std::string_view line) {
    if (!open_) open_.emplace();
    stacks_.add_frame(frame);
    has_call_chains_ = true;
    last_frame_ = line;
  }

  void start_sample(const SampleLine& sample, std::string_view line) {
    finish_sample();
    open_ = sample;
    open_line_ = line;
    has_sample_line_ = true;
    has_certain_samples_ |= sample.time || (sample.is_certain() && sample.tid);
  }

  void take_only_frame() {
    if (stacks_.has_frames()) return;
    if (const auto frame = find_only_frame(open_->rest)) {
      stacks_.add_frame(*frame);
      last_frame_ = open_->rest;
    }
  }

  void finish_sample() {
    if (!open_) return;
    take_only_frame();
    if (is_side_record(*open_)) {
      if (stacks_.has_frames()) stacks_.take_stack();
    } else if (open_->time || (open_->is_certain() && (open_->tid || open_->period)) || stacks_.has_frames()) {
      add_sample(*open_);
    } else {
      skip(open_line_);
    }
    open_.reset();
  }

  void add_sample(const SampleLine& line) {
    if (profile_.samples.empty()) profile_.has_timeline = options_.keep_timeline && line.time;
    Sample sample{.weight = line.period.value_or(1), .stack = stacks_.take_stack(), .metric = metric_of(line)};
    if (line.tid || !line.comm.empty()) {
      // By default perf prints only the thread's id.
      sample.thread = builder_.thread(line.pid.value_or(line.tid.value_or(0)), line.tid.value_or(0), line.comm);
    }
    if (!profile_.has_timeline) return sums_.add(sample);
    sample.time = line.time ? *line.time : profile_.samples.back().time;
    sample.cpu = line.cpu.value_or(Sample::no_cpu);
    profile_.samples.push_back(sample);
  }

  MetricId metric_of(const SampleLine& line) {
    return metrics_.find_or_make(line.event, [&](std::string_view event) {
      if (profile_.metrics.size() >= limits::events) throw Error("the samples are of too many events");
      const bool is_clock = event.starts_with("cpu-clock") || event.starts_with("task-clock");
      return profile_.metrics.add({.name = std::string(event.empty() ? "samples" : event),
                                   .unit = !line.period ? "samples"
                                           : is_clock   ? "ns"
                                                        : "count",
                                   .samples = 0});
    });
  }

  // Editors drop the last line feed too, so the line counts if it is as complete as those before it.
  void add_unended_line(std::string_view line) {
    line = without_trailing_fields(TextBlocks::take_line(line));
    if (trim(line).empty()) return;
    const bool is_frame = line.starts_with('\t') || (is_blank(line[0]) && has_call_chains_);
    const bool lacks_module =
        trim(last_frame_).ends_with(')') && !trim(line).ends_with(')') && !parse_source_line(line);
    const bool is_cut = lacks_module || (has_call_chains_ && !is_frame);
    if (!is_cut || line.starts_with('#') || is_side_record(parse_sample_line(line))) return add_line(line);
    if (is_frame) open_.reset();
    profile_.findings.push_back(unfinished_file("it ends in the middle of a sample"));
  }

  // "# key : value", from `perf script --header`.
  void add_comment(std::string_view line) {
    // `perf report --header` begins with the same lines.
    if (line.starts_with("# Samples: "))
      throw Error("this is the output of `perf report`. Name the perf.data, or the output of `perf script`");
    const std::size_t colon = line.find(" : ");
    if (colon == std::string_view::npos) return;
    const std::string_view key = trim(line.substr(1, colon));
    const std::string_view value = trim(line.substr(colon + 3));
    if (key == "cmdline") profile_.description.command = value;
    if (key == "hostname" || key == "os release" || key == "arch")
      profile_.description.details.emplace_back(key, value);
  }

  void skip(std::string_view line) {
    if (skipped_++ == 0) first_skipped_ = line;
  }

  Profile& profile_;
  const LoadOptions& options_;
  ProfileBuilder builder_;
  ScriptStacks stacks_;
  SampleSums sums_;
  TextMap<MetricId> metrics_;

  std::optional<SampleLine> open_;
  std::string_view open_line_;
  std::string_view last_frame_;
  bool has_sample_line_ = false;
  bool has_certain_samples_ = false;
  bool has_call_chains_ = false;
  std::uint64_t skipped_ = 0;
  std::string_view first_skipped_;
};

}  // namespace

bool looks_like_perf_script(Bytes head) {
  std::string_view rest = as_text(head);
  if (rest.starts_with("# ========")) return true;
  // A few lines of warnings can come first.
  for (int lines = 0; lines < 8 && !rest.empty();) {
    const std::string_view line = without_trailing_fields(TextBlocks::take_line(rest));
    if (trim(line).empty() || line.starts_with('#')) continue;
    ++lines;
    const SampleLine sample = parse_sample_line(line);
    if (sample.time && !contains(sample.comm, ";")) return true;
    // A folded stack ends in a number.
    const std::string_view last = trim(line).substr(trim(line).find_last_of(" \t") + 1);
    if (last.find_first_not_of(contains(line, ";") ? "0123456789.eE+-" : "0123456789.-") == std::string_view::npos)
      continue;
    if (is_blank(line[0]) && parse_frame_line(line) && (line[0] == '\t' || line.starts_with("    "))) return true;
    if (sample.has_address() || (sample.tid && sample.is_certain())) return true;
  }
  return false;
}

Profile read_perf_script(Input& input, const LoadOptions& options) {
  Profile profile;
  ScriptParser(profile, options).run(TextBlocks(input, options));
  return profile;
}

}  // namespace proflens
