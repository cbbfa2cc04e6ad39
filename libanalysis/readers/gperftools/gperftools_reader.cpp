#include "readers/gperftools/gperftools_reader.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>

#include "readers/gperftools/gperftools_file.h"
#include "readers/reader_findings.h"
#include "readers/sample_sums.h"
#include "readers/text_blocks.h"
#include "readers/words.h"
#include "support/text.h"
#include "symbolize/symbolize.h"
#include "validate/validate.h"

namespace proflens {
namespace {

using namespace gperftools;

constexpr std::size_t deepest_stack = 254;

// stack_of(record) interns a stack, in whichever table the profile's samples refer to. Returns the number of ticks.
template <class StackOf>
std::uint64_t add_samples(const ProfileFile& file, Profile& profile, StackOf stack_of) {
  const MetricId time = profile.metrics.add({.name = "time", .unit = "ns", .samples = 0});
  SampleSums sums(profile);
  std::uint64_t ticks = 0;
  file.for_each_record([&](Record& record) {
    Sample sample{.stack = stack_of(record), .metric = time, .count = static_cast<std::uint32_t>(record.ticks)};
    if (__builtin_mul_overflow(record.ticks, file.period(), &sample.weight)) fail_cost_overflow();
    sums.add(sample);
    ticks += record.ticks;
  });

  if (!file.text()) {
    profile.findings.push_back(unfinished_file(
        "it ends before the list of mapped files",
        "The profiler writes most samples and that list at a normal exit, at ProfilerStop(), or at the second signal "
        "named by CPUPROFILESIGNAL. A process that is killed, crashes or calls _exit() loses them."));
  } else if (ticks == 0) {
    profile.findings.push_back(
        {.code = "no-time-samples",
         .severity = Severity::error,
         .share = 1,
         .message =
             "The profile has no samples. Likely, the run was very short or blocked all the time, or the program "
             "has its own SIGPROF handler.",
         .fix = "Profile a longer run. CPUPROFILE_REALTIME=1 samples blocked time too."});
  }
  if (auto few = few_samples(ticks, "Profile a longer run, or raise CPUPROFILE_FREQUENCY.")) {
    profile.findings.push_back(std::move(*few));
  }
  return ticks;
}

// A Java profile names its frames itself: "0xADDRESS NAME (FILE:LINE)".
Profile read_java(const ProfileFile& file, const LoadOptions& options) {
  Profile profile;
  ProfileBuilder builder(profile);
  absl::flat_hash_map<ProcessAddress, LocationId> locations;
  for (std::string_view text = file.text().value_or(""); !text.empty();) {
    std::string_view line = TextBlocks::take_line(text);
    const std::string_view word = take_word(line);
    const auto address = word.starts_with("0x") ? parse_integer<std::uint64_t>(word.substr(2), 16) : std::nullopt;
    if (!address) continue;
    std::string_view name = trim(line);
    std::string_view source;
    if (const std::size_t bracket = name.rfind(" ("); bracket != std::string_view::npos && name.ends_with(')')) {
      source = name.substr(bracket + 2, name.size() - bracket - 3);
      name = name.substr(0, bracket);
    }
    const std::size_t colon = source.rfind(':');
    const FileId source_file = builder.file(source.substr(0, colon));
    const FunctionId function = builder.function(name, {}, source_file);
    const std::uint32_t number = parse_integer<std::uint32_t>(source.substr(colon + 1)).value_or(0);
    locations[ProcessAddress(*address)] =
        options.lines ? builder.location(function, source_file, number) : builder.location(function);
  }
  add_samples(file, profile, [&](const Record& record) {
    StackId stack;
    for (std::size_t depth = record.addresses.size(); depth-- > 0;) {
      LocationId& location = locations[record.addresses[depth]];
      if (!location) location = builder.location(builder.function(pseudo::unknown));
      stack = profile.stacks.child(stack, Frame(location));
    }
    return stack;
  });
  return profile;
}

// With no list of mappings, only a program that loads at a fixed address can be placed.
std::vector<ImageMapping> mappings_of_given_program(const SearchPaths& search) {
  std::vector<ImageMapping> mappings;
  if (search.binaries.empty()) return mappings;
  const auto program = ElfFile::open(search.binaries.front());
  for (const Segment& segment : program->segments()) {
    if (segment.type != PT_LOAD || !segment.executable || program->is_position_independent()) continue;
    const ProcessAddress start(segment.address.value);
    mappings.push_back({start, start + segment.memory_size, segment.file_offset, program->path(), {}, true});
  }
  std::ranges::stable_sort(mappings, {}, &ImageMapping::start);
  return mappings;
}

const ImageMapping* mapping_at(const std::vector<ImageMapping>& mappings, ProcessAddress address) {
  const auto after = std::ranges::upper_bound(mappings, address, {}, &ImageMapping::start);
  return after != mappings.begin() && address < after[-1].end ? &after[-1] : nullptr;
}

// Some versions leave the signal's return code, which is in the C library, as the second frame of every stack.
bool has_signal_frame(const ProfileFile& file, const std::vector<ImageMapping>& mappings) {
  std::optional<ProcessAddress> second;
  bool is_shared = true;
  bool leaves_the_library = false;
  std::size_t records = 0;
  file.for_each_record([&](const Record& record) {
    if (record.addresses.size() < 3) return;
    if (!second) second = record.addresses[1];
    is_shared &= second == record.addresses[1];
    leaves_the_library |= mapping_at(mappings, record.addresses[2]) != mapping_at(mappings, *second);
    ++records;
  });
  constexpr std::size_t enough = 8;
  const ImageMapping* const mapping = is_shared && records >= enough ? mapping_at(mappings, *second) : nullptr;
  // That code is aligned like a function, which a return address seldom is.
  if (!mapping || !leaves_the_library || second->value % 16 != 0) return false;
  const std::string_view name = base_name(mapping->path);
  return name.starts_with("libpthread") || name.starts_with("libc.so") || name.starts_with("libc-") || name == "[vdso]";
}

Profile read_native(const ProfileFile& file, const std::string& name, const LoadOptions& options) {
  std::vector<ImageMapping> mappings = parse_mappings(file.text().value_or(""));
  if (mappings.empty()) mappings = mappings_of_given_program(options.search);
  const bool skips_second = has_signal_frame(file, mappings);

  RawProfile raw;
  ProcessImage image(raw, options.search, name);
  std::uint64_t cut_ticks = 0;
  const std::uint64_t ticks = add_samples(file, raw.profile, [&](Record& record) {
    std::vector<ProcessAddress>& addresses = record.addresses;
    StackId stack;
    // A repeat of the leaf takes one of the places.
    if (addresses.size() >= deepest_stack - 1) {
      stack = raw.stacks.child({}, image.frame(nullptr, {}, FrameKind::truncated));
      cut_ticks += record.ticks;
    }
    if (skips_second && addresses.size() > 2) addresses.erase(addresses.begin() + 1);
    if (addresses.size() > 1 && addresses[1] == addresses[0]) addresses.erase(addresses.begin());
    for (std::size_t depth = addresses.size(); depth-- > 0;) {
      const FrameKind kind = depth == 0 ? FrameKind::instruction : FrameKind::return_address;
      stack = raw.stacks.child(stack, image.frame(mapping_at(mappings, addresses[depth]), addresses[depth], kind));
    }
    return stack;
  });

  if (const double share = share_of(static_cast<double>(cut_ticks), static_cast<double>(ticks)); share > 0) {
    raw.profile.findings.push_back(
        {.code = "truncated-stacks",
         .severity = severity_by_share(share),
         .share = share,
         .message = fmt::format("Stacks were cut at gperftools' limit of {} frames.", deepest_stack),
         .fix = "Record with `perf record --call-graph dwarf,65528` instead."});
  }
  if (mappings.empty() && ticks > 0) {
    raw.profile.findings.push_back({.code = "missing-binary",
                                    .severity = Severity::warning,
                                    .share = 1,
                                    .message = "The profile lists no mapped files, so its addresses have no names.",
                                    .fix = "If the program is not position-independent, name it with --binary."});
  }
  validate_and_repair(raw, options);
  return symbolize(std::move(raw), options);
}

}  // namespace

bool looks_like_gperftools(Bytes head) { return ProfileFile::layout_of(head).has_value(); }

Profile read_gperftools(Input& input, const LoadOptions& options) {
  const ProfileFile file(input.bytes(), input.name());
  return file.is_java() ? read_java(file, options) : read_native(file, input.name(), options);
}

}  // namespace proflens
