#include "readers/pprof/pprof_reader.h"

#include <absl/container/node_hash_map.h>
#include <fmt/core.h>

#include <algorithm>
#include <protozero/pbf_message.hpp>

#include "readers/depth_limit.h"
#include "readers/pprof/pprof_tables.h"
#include "readers/process_image.h"
#include "readers/sample_sums.h"
#include "support/error.h"
#include "support/input_limits.h"
#include "symbolize/demangle.h"
#include "symbolize/symbolize.h"

namespace proflens {
namespace {

using namespace pprof;

template <class Row>
const Row& row_of(const absl::flat_hash_map<std::uint64_t, Row>& table, std::uint64_t id, std::string_view what) {
  const auto found = table.find(id);
  if (found == table.end()) throw Error(fmt::format("{} {} is missing: the file is cut or damaged", what, id));
  return found->second;
}

std::uint32_t line_number(std::uint64_t line) { return line <= INT32_MAX ? line : 0; }

// Returns the metric of each of a sample's values. The type that pprof shows by default comes first.
std::vector<MetricId> add_metrics(const Tables& tables, Profile& profile) {
  const std::vector<ValueType>& types = tables.sample_types;
  if (types.empty()) throw Error("no sample type is given: the file is cut or damaged");
  if (types.size() > limits::events) throw Error(fmt::format("over the limit of {} sample types", limits::events));
  std::size_t shown = types.size() - 1;
  for (std::size_t column = 0; column < types.size(); ++column) {
    if (tables.text(types[column].type) == tables.text(tables.default_sample_type)) shown = column;
  }
  std::vector<MetricId> metrics;
  profile.metrics.resize(types.size());
  for (std::size_t column = 0; column < types.size(); ++column) {
    const std::string_view unit = tables.text(types[column].unit);
    metrics.emplace_back(column == shown ? 0 : column < shown ? column + 1 : column);
    profile.metrics[metrics.back()] = {.name = std::string(tables.text(types[column].type)),
                                       .unit = std::string(unit == "nanoseconds" ? "ns"
                                                           : unit.empty()        ? "count"
                                                                                 : unit),
                                       .samples = 0};
  }
  return metrics;
}

// stack_of(locations) interns a stack, in whichever table the profile's samples refer to.
template <class StackOf>
void add_samples(Input& input, const Tables& tables, Profile& profile, StackOf stack_of) {
  std::vector<MetricId> metrics;
  try {
    metrics = add_metrics(tables, profile);
    for (const std::uint64_t comment : tables.comments) {
      constexpr std::size_t most_comments = 100;
      if (profile.description.details.size() < most_comments)
        profile.description.details.emplace_back("comment", tables.text(comment));
    }
  } catch (const Error& error) {
    throw error_at_offset(input.name(), input.bytes().size(), error.what());
  }
  ProfileBuilder threads(profile);
  SampleSums sums(profile);
  for_each_sample(input, tables, [&](const SampleRow& row) {
    require_depth_within_limit(row.locations.size());
    Sample sample{.stack = stack_of(row.locations)};
    if (row.pid || row.tid || !row.thread_name.empty())
      sample.thread = threads.thread(row.pid, row.tid, row.thread_name);
    for (std::size_t column = 0; column < metrics.size(); ++column) {
      sample.metric = metrics[column];
      sample.weight = static_cast<Cost>(row.values[column]);
      sums.add(sample);
    }
  });
}

// The stacks of a file that names its functions.
class NamedStacks {
 public:
  NamedStacks(const Tables& tables, std::size_t file_size, Profile& profile, const LoadOptions& options)
      : tables_(tables),
        profile_(profile),
        builder_(profile),
        options_(options),
        frames_left_(2 * limits::stack_depth + frames_per_byte * file_size) {}

  StackId stack_of(std::span<const std::uint64_t> locations) {
    StackId stack;
    std::size_t frames = 0;
    for (std::size_t depth = locations.size(); depth-- > 0;) {
      const auto [known, added] = frames_.try_emplace(locations[depth]);
      if (added) known->second = frames_of(row_of(tables_.locations, locations[depth], "location"));
      require_depth_within_limit(frames += known->second.size());
      if (known->second.size() > frames_left_) throw Error("the samples' inlined frames expand too far");
      frames_left_ -= known->second.size();
      for (const Frame frame : known->second) stack = profile_.stacks.child(stack, frame);
    }
    return stack ? stack : profile_.stacks.child({}, unknown_in({}));
  }

 private:
  // One byte of a sample stands for a location with all its inlined frames.
  static constexpr std::size_t frames_per_byte = 16;

  Frame unknown_in(ModuleId module) { return Frame(builder_.location(builder_.function(pseudo::unknown, module))); }

  ModuleId module_of(std::uint64_t mapping) {
    const auto found = tables_.mappings.find(mapping);
    if (found == tables_.mappings.end()) return {};
    const ModuleId module = builder_.module(tables_.text(found->second.path), tables_.text(found->second.build_id));
    if (module && mapping == tables_.main_mapping) profile_.modules[module].is_main = true;
    return module;
  }

  FunctionId function_of(std::uint64_t id, ModuleId module) {
    const auto [known, added] = functions_.try_emplace({id, module});
    if (!added) return known->second;
    const FunctionRow& row = row_of(tables_.functions, id, "function");
    const std::string_view given = tables_.text(row.name);
    const std::string_view mangled = tables_.text(row.system_name).empty() ? given : tables_.text(row.system_name);
    std::string name(options_.demangle && !given.empty() ? given : mangled);
    if (options_.demangle && name == mangled) name = demangle(mangled);
    const FileId file = options_.lines ? builder_.file(tables_.text(row.file)) : FileId();
    known->second = builder_.function(name.empty() ? pseudo::unknown : name, module, file);
    Function& function = profile_.functions[known->second];
    if (name != mangled) function.mangled_name = mangled;
    if (options_.lines) function.line = line_number(row.line);
    return known->second;
  }

  // Outermost first.
  std::vector<Frame> frames_of(const LocationRow& row) {
    constexpr std::size_t deepest_inlining = 1000;
    if (row.lines.size() > deepest_inlining) throw Error(fmt::format("a location has over {} lines", deepest_inlining));
    const ModuleId module = module_of(row.mapping);
    std::vector<Frame> frames;
    for (std::size_t depth = row.lines.size(); depth-- > 0 && (frames.empty() || options_.inlines);) {
      if (row.lines[depth].function == 0) continue;
      const FunctionId function = function_of(row.lines[depth].function, module);
      const std::uint32_t line = options_.lines ? line_number(row.lines[depth].line) : 0;
      frames.emplace_back(builder_.location(function, profile_.functions[function].file, line), Origin::recorded,
                          !frames.empty());
    }
    if (frames.empty()) frames.push_back(unknown_in(module));
    return frames;
  }

  const Tables& tables_;
  Profile& profile_;
  ProfileBuilder builder_;
  const LoadOptions& options_;
  std::size_t frames_left_;
  absl::flat_hash_map<std::pair<std::uint64_t, ModuleId>, FunctionId> functions_;
  absl::flat_hash_map<std::uint64_t, std::vector<Frame>> frames_;
};

// A file of bare addresses, which the binaries must name. Its callers' addresses already lie in their calls.
Profile read_addresses(Input& input, const Tables& tables, const LoadOptions& options) {
  RawProfile raw;
  ProcessImage image(raw, options.search, input.name());
  absl::node_hash_map<std::uint64_t, ImageMapping> mappings;
  const auto frame_of = [&](const LocationRow& location) {
    const auto row = tables.mappings.find(location.mapping);
    if (row == tables.mappings.end())
      return image.frame(nullptr, ProcessAddress(location.address), FrameKind::instruction);
    const auto [mapping, added] = mappings.try_emplace(location.mapping);
    if (added) {
      mapping->second = {ProcessAddress(row->second.start),
                         ProcessAddress(row->second.limit),
                         row->second.file_offset,
                         std::string(tables.text(row->second.path)),
                         std::string(tables.text(row->second.build_id)),
                         location.mapping == tables.main_mapping};
    }
    return image.frame(&mapping->second, ProcessAddress(location.address), FrameKind::instruction);
  };
  add_samples(input, tables, raw.profile, [&](std::span<const std::uint64_t> locations) {
    StackId stack;
    for (std::size_t depth = locations.size(); depth-- > 0;) {
      stack = raw.stacks.child(stack, frame_of(row_of(tables.locations, locations[depth], "location")));
    }
    return stack ? stack : raw.stacks.child({}, frame_of({}));
  });
  return symbolize(std::move(raw), options);
}

}  // namespace

// There is no magic number. Text is ruled out by the small numbers that are in any profile's first messages.
bool looks_like_pprof(Bytes head) {
  const auto is_binary = [](std::uint8_t byte) { return byte < '\t' || (byte > '\r' && byte < 0x1b); };
  if (std::ranges::none_of(head.first(std::min<std::size_t>(head.size(), 4096)), is_binary)) return false;
  constexpr int enough = 3;
  int tables = 0;
  try {
    for (protozero::pbf_message<ProfileField> message(as_text(head).data(), head.size());
         tables < enough && message.next(); message.skip()) {
      const bool is_table = message.tag() <= ProfileField::string_table;
      if (is_table && message.wire_type() != protozero::pbf_wire_type::length_delimited) return false;
      if (message.tag() > ProfileField{20}) return false;
      tables += is_table ? 1 : 0;
    }
  } catch (const protozero::exception&) {
    return false;
  }
  // With no samples and a nameless event, the whole file is that event and the empty string.
  return tables >= enough - 1;
}

Profile read_pprof(Input& input, const LoadOptions& options) {
  const Tables tables = read_tables(input);
  if (tables.functions.empty() && !tables.locations.empty()) return read_addresses(input, tables, options);
  Profile profile;
  NamedStacks stacks(tables, input.bytes().size(), profile, options);
  add_samples(input, tables, profile,
              [&](std::span<const std::uint64_t> locations) { return stacks.stack_of(locations); });
  return profile;
}

}  // namespace proflens
