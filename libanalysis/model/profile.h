// profile.h: the one model that every format is read into.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/cost.h"
#include "model/finding.h"
#include "support/prefix_tree.h"

namespace proflens {

using ModuleId = Id<struct ModuleTag>;
using FileId = Id<struct FileTag>;
using FunctionId = Id<struct FunctionTag>;
using LocationId = Id<struct LocationTag>;
using StackId = Id<struct StackTag>;
using ThreadId = Id<struct ThreadTag>;

enum class BinaryStatus : std::uint8_t {
  // The profile names its functions itself, or the code has no file.
  not_needed,
  found,
  // Found, but it has no full symbol table and no debug file.
  stripped,
  missing,
  // Only a different build was found, and it was not used.
  mismatched,
};

struct Module {
  // As recorded.
  std::string path;
  // In hexadecimal; empty if unknown.
  std::string build_id;
  BinaryStatus status = BinaryStatus::not_needed;
  // The files that were read; if mismatched, the one that was turned down.
  std::string found_at;
  std::string debug_file;
  // The profiled program itself.
  bool is_main = false;

  bool operator==(const Module&) const = default;
};

// Whether a module's path names the kernel itself, as "[kernel.kallsyms]" and "/boot/vmlinux-6.1" do.
[[nodiscard]] bool is_kernel_image(std::string_view path);
// The kernel itself, or one of its .ko files.
[[nodiscard]] bool is_kernel_code(std::string_view path);

// Names of the functions that stand for no symbol. Only [unknown] has a module.
namespace pseudo {
inline constexpr std::string_view unknown = "[unknown]";
inline constexpr std::string_view truncated = "[truncated]";
inline constexpr std::string_view missing_frames = "[missing frames]";
// Between a signal handler and the code that it interrupted.
inline constexpr std::string_view signal = "[signal]";
// In exported files only: the root of stacks that were worked out from arcs.
inline constexpr std::string_view estimated = "[estimated]";

[[nodiscard]] constexpr bool is_pseudo(std::string_view name) {
  return name == unknown || name == truncated || name == missing_frames || name == signal;
}
}  // namespace pseudo

struct Function {
  std::string name;
  // Empty if it equals `name`.
  std::string mangled_name;
  // Each may be none.
  ModuleId module;
  FileId file;
  // Of its declaration; 0 if unknown.
  std::uint32_t line = 0;

  bool operator==(const Function&) const = default;
};

// A place in a function. Its file differs from the function's for included or inlined text.
struct Location {
  FunctionId function;
  FileId file;
  std::uint32_t line = 0;

  bool operator==(const Location&) const = default;
};

// In rising order of doubt.
enum class Origin : std::uint8_t { recorded, unwound, repaired, guessed };

// One entry of a stack: where execution was, or where the next frame was called or inlined.
class Frame {
 public:
  Frame() = default;
  explicit Frame(LocationId location, Origin origin = Origin::recorded, bool inlined = false)
      : bits_(location.index() << 3 | static_cast<std::uint32_t>(origin) << 1 | (inlined ? 1U : 0U)) {}

  [[nodiscard]] LocationId location() const { return LocationId(bits_ >> 3); }
  [[nodiscard]] Origin origin() const { return static_cast<Origin>(bits_ >> 1 & 3); }
  // The compiler put this function's code into the frame above it.
  [[nodiscard]] bool inlined() const { return (bits_ & 1) != 0; }
  [[nodiscard]] Frame at(LocationId other) const { return Frame(other, origin(), inlined()); }

  bool operator==(const Frame&) const = default;

 private:
  std::uint32_t bits_ = 0;
};

// May hold stacks that no sample uses.
using StackTable = PrefixTree<StackId, Frame>;

// A thread under one name: after exec or a rename it is another row.
struct Thread {
  std::int32_t pid = 0;
  std::int32_t tid = 0;
  std::string name;

  bool operator==(const Thread&) const = default;
};

// One sample or, without a timeline, the sum of several.
struct Sample {
  static constexpr std::uint32_t no_cpu = UINT32_MAX;

  Cost weight = 0;
  // Nanoseconds since the recording began, if the profile has a timeline.
  std::uint64_t time = 0;
  StackId stack;
  // The stack before repair; none if that is the same, or was not kept.
  StackId recorded_stack;
  // None if the input has no threads.
  ThreadId thread;
  MetricId metric;
  std::uint32_t cpu = no_cpu;
  std::uint32_t count = 1;

  bool operator==(const Sample&) const = default;
};

struct Arc {
  // The call site, in the caller.
  LocationId site;
  FunctionId callee;
  std::uint64_t calls = 0;

  bool operator==(const Arc&) const = default;
};

// The costs of an input without stacks. Rows may repeat, and then add up.
struct ArcGraph {
  // Row i of `self_costs` was spent at self_locations[i].
  std::vector<LocationId> self_locations;
  CostMatrix self_costs;
  std::vector<Arc> arcs;
  // The inclusive cost of each arc; no rows if the input has none.
  CostMatrix arc_costs;
  // The input itself says that `arc_costs` and `known_inclusive` are estimates.
  bool costs_are_estimated = false;
  // Whether Arc::calls counts real calls. If not, it is only a weight for sharing out cost.
  bool has_call_counts = false;
  // Functions whose inclusive cost the input gives, even in a cycle, with one row of `known_inclusive` each.
  std::vector<FunctionId> known_functions;
  CostMatrix known_inclusive;

  bool operator==(const ArcGraph&) const = default;
};

struct Description {
  // "perf.data", "gmon.out", "callgrind", ...
  std::string format;
  // The file that was read.
  std::string source;
  std::string command;
  // Further (label, value) pairs for `info`: host, architecture, ...
  std::vector<std::pair<std::string, std::string>> details;

  bool operator==(const Description&) const = default;
};

// A plain value: readers build it, and everything else takes it as const or makes a new one.
struct Profile {
  Description description;
  IdVector<MetricId, Metric> metrics;
  IdVector<ModuleId, Module> modules;
  IdVector<FileId, std::string> files;
  IdVector<FunctionId, Function> functions;
  IdVector<LocationId, Location> locations;
  IdVector<ThreadId, Thread> threads;

  // With stacks, `samples` holds all cost, and `graph` at most arcs with call counts. Otherwise `graph` holds it.
  bool has_stacks = true;
  // The stacks were not recorded, but worked out from arcs.
  bool stacks_are_estimated = false;
  // Whether each row of `samples` is one sample, with its time and CPU.
  bool has_timeline = false;
  // The recorder's own clock, in nanoseconds, at Sample::time 0.
  std::uint64_t clock_origin = 0;
  StackTable stacks;
  std::vector<Sample> samples;
  ArcGraph graph;

  std::vector<Finding> findings;

  [[nodiscard]] FunctionId function_of(StackId stack) const {
    return locations[stacks.label(stack).location()].function;
  }
  // Both are empty for none.
  [[nodiscard]] std::string_view file_name(FileId file) const { return file ? std::string_view(files[file]) : ""; }
  [[nodiscard]] std::string_view module_path(ModuleId module) const {
    return module ? std::string_view(modules[module].path) : "";
  }
};

// Sets each metric's `total` and, if the profile has stacks and the metric has a count, `samples`. Throws an Error if
// the magnitudes of the costs overflow, so any later sum of self costs is safe.
void update_totals(Profile& profile);

// The findings that concern `metric`, the gravest first.
[[nodiscard]] std::vector<Finding> findings_for(const Profile& profile, MetricId metric);
// The same for every event. If there are several, each message says which it is about.
[[nodiscard]] std::vector<Finding> findings_of_all_events(const Profile& profile);

}  // namespace proflens
