#include "writers/firefox_writer.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "support/grouping.h"
#include "support/text.h"
#include "writers/json_parts.h"

namespace proflens {
namespace {

// The Firefox Profiler upgrades older versions of its processed format as it loads them. In this one, each thread has
// its own tables.
constexpr int processed_version = 49;

// Indexes into the categories of write_meta().
enum Category : std::uint8_t { other_category, user_category, kernel_category };

// The rows of one of the profile's tables that one thread uses, numbered in the order of their first use.
template <class IdType>
class UsedRows {
 public:
  explicit UsedRows(std::size_t size) : numbers_(size, unused) {}

  std::uint32_t add(IdType id) {
    if (numbers_[id] == unused) {
      numbers_[id] = ids_.size();
      ids_.push_back(id);
    }
    return numbers_[id];
  }
  void clear() {
    for (const IdType id : ids_) numbers_[id] = unused;
    ids_.clear();
  }
  [[nodiscard]] bool has(IdType id) const { return numbers_[id] != unused; }
  [[nodiscard]] std::uint32_t operator[](IdType id) const { return numbers_[id]; }
  [[nodiscard]] const std::vector<IdType>& ids() const { return ids_; }

 private:
  static constexpr std::uint32_t unused = UINT32_MAX;

  IdVector<IdType, std::uint32_t> numbers_;
  std::vector<IdType> ids_;
};

class FirefoxWriter {
 public:
  FirefoxWriter(const Profile& profile, MetricId metric, Output& out)
      : profile_(profile), metric_id_(metric), metric_(profile.metrics[metric]), out_(out) {
    for (const Function& function : profile.functions) {
      const bool is_kernel = is_kernel_code(profile.module_path(function.module));
      categories_.add(pseudo::is_pseudo(function.name) ? other_category : is_kernel ? kernel_category : user_category);
    }
  }

  void write() {
    const ThreadId no_thread(profile_.threads.size());
    Grouping<ThreadId, const Sample*> samples(profile_.threads.size() + 1, [&](auto add) {
      for (const Sample& sample : profile_.samples) {
        if (sample.metric == metric_id_) add(sample.thread ? sample.thread : no_thread, &sample);
      }
    });
    std::vector<ThreadId> threads;
    for (const ThreadId thread : IdRange<ThreadId>(profile_.threads.size() + 1)) {
      if (!samples[thread].empty()) threads.push_back(thread);
    }
    // The viewer refuses a profile with no thread.
    if (threads.empty()) threads.push_back(no_thread);

    write_meta();
    out_ << ",\n\"libs\": ";
    write_json_array(out_, profile_.modules, [&](const Module& module) {
      out_.print(
          R"({{"name": {0}, "debugName": {0}, "path": {1}, "debugPath": {1}, "breakpadId": "", "codeId": {2}, "arch": null}})",
          json_string(base_name(module.path)), json_string(module.path), json_string(module.build_id));
    });
    out_ << ",\n\"pages\": [], \"counters\": [], \"threads\": ";
    write_json_array(out_, threads, [&](ThreadId thread) {
      write_thread(thread == no_thread ? Thread{.name = metric_.name} : profile_.threads[thread], samples[thread]);
    });
    out_ << "}\n";
  }

 private:
  [[nodiscard]] bool is_time() const { return metric_.unit == "ns"; }
  [[nodiscard]] std::string_view label() const {
    return profile_.stacks_are_estimated ? " (stacks estimated from arcs)" : "";
  }

  // Milliseconds between samples.
  [[nodiscard]] double interval() const {
    if (!is_time() || metric_.total <= 0 || metric_.samples.value_or(0) == 0) return 1;
    return static_cast<double>(metric_.total) / static_cast<double>(*metric_.samples) /
           std::pow(10.0, 6 + metric_.decimals);
  }

  void write_meta() {
    const Description& description = profile_.description;
    const std::string_view name = description.command.empty() ? base_name(description.source) : description.command;
    out_.print(
        R"({{"meta": {{"version": 24, "preprocessedProfileVersion": {}, "product": {}, "importedFrom": "proflens", )"
        R"("interval": {}, "startTime": 0, "processType": 0, "stackwalk": 1, "symbolicated": true, )"
        R"("symbolicationNotSupported": true, "usesOnlyOneStackType": true, "doesNotUseFrameImplementation": true, )"
        R"("sourceCodeIsNotOnSearchfox": true, "markerSchema": [], "categories": [)",
        processed_version, json_string(fmt::format("{}: {}{}", name, metric_.name, label())), interval());
    out_ << R"({"name": "Other", "color": "grey", "subcategories": ["Other"]}, )"
         << R"({"name": "User", "color": "yellow", "subcategories": ["Other"]}, )"
         << R"({"name": "Kernel", "color": "orange", "subcategories": ["Other"]}]})";
  }

  // A member of a table, which is an object of arrays.
  template <class Rows, class WriteCell>
  void column(std::string_view name, const Rows& rows, WriteCell write_cell) {
    out_ << ", \"" << name << "\": [";
    bool is_first = true;
    for (const auto& row : rows) {
      if (!std::exchange(is_first, false)) out_ << ',';
      write_cell(row);
    }
    out_ << ']';
  }
  template <class Rows>
  void constant_columns(std::initializer_list<std::string_view> names, const Rows& rows, std::string_view value) {
    for (const std::string_view name : names) column(name, rows, [&](const auto&) { out_ << value; });
  }
  void open_table(std::string_view name, std::size_t rows) {
    out_ << ",\n   \"" << name << "\": {\"length\": " << rows;
  }
  void number_or_null(bool is_known, std::size_t number) { is_known ? out_ << number : out_ << "null"; }

  void collect_rows(std::span<const Sample*> samples) {
    stacks_.clear();
    locations_.clear();
    functions_.clear();
    modules_.clear();
    files_.clear();
    std::vector<StackId> unseen;
    for (const Sample* sample : samples) {
      for (StackId stack = sample->stack; stack && !stacks_.has(stack); stack = profile_.stacks.parent(stack))
        unseen.push_back(stack);
      for (; !unseen.empty(); unseen.pop_back()) {
        stacks_.add(unseen.back());
        locations_.add(profile_.stacks.label(unseen.back()).location());
      }
    }
    for (const LocationId location : locations_.ids()) functions_.add(profile_.locations[location].function);
    for (const FunctionId id : functions_.ids()) {
      if (const ModuleId module = profile_.functions[id].module) modules_.add(module);
      if (const FileId file = profile_.functions[id].file) files_.add(file);
    }
  }

  void write_thread(const Thread& thread, std::span<const Sample*> samples) {
    if (profile_.has_timeline) std::ranges::stable_sort(samples, {}, &Sample::time);
    collect_rows(samples);
    out_.print(
        R"({{"name": {0}, "processName": {0}, "pid": "{1}", "tid": {2}, "isMainThread": {3}, "processType": "default", )"
        R"("processStartupTime": 0, "processShutdownTime": null, "registerTime": 0, "unregisterTime": null, "pausedRanges": [], )"
        R"("markers": {{"length": 0, "category": [], "data": [], "name": [], "phase": [], "startTime": [], "endTime": []}}, )"
        R"("nativeSymbols": {{"length": 0, "address": [], "functionSize": [], "libIndex": [], "name": []}})",
        json_string(thread.name + std::string(label())), thread.pid, unique_tid(thread), thread.pid == thread.tid);
    write_samples(samples);
    write_stacks_and_frames();
    write_functions_and_strings();
    out_ << '}';
  }

  // A thread that was renamed is several rows here, and the viewer tells its tracks apart by this.
  std::string unique_tid(const Thread& thread) {
    const int earlier = rows_of_tid_[thread.tid]++;
    return earlier == 0 ? std::to_string(thread.tid) : fmt::format("\"{}.{}\"", thread.tid, earlier);
  }

  void write_samples(std::span<const Sample*> samples) {
    const Metric milliseconds{.decimals = 6};
    const Metric weight_unit{.decimals = metric_.decimals + (is_time() ? 6 : 0)};
    open_table("samples", samples.size());
    out_ << ", \"weightType\": \"" << (is_time() ? "tracing-ms" : metric_.unit == "bytes" ? "bytes" : "samples") << '"';
    column("stack", samples, [&](const Sample* sample) { out_ << stacks_[sample->stack]; });
    column("weight", samples, [&](const Sample* sample) { out_ << plain_cost(sample->weight, weight_unit); });
    // Without a timeline the rows are laid end to end, in no meaningful order.
    std::uint64_t clock = 0;
    column("time", samples, [&](const Sample* sample) {
      out_ << plain_cost(static_cast<Cost>(profile_.has_timeline ? sample->time : clock), milliseconds);
      clock += is_time() && metric_.decimals == 0 ? std::abs(sample->weight) : 1'000'000;
    });
    out_ << '}';
  }

  void write_stacks_and_frames() {
    const StackTable& stacks = profile_.stacks;
    open_table("stackTable", stacks_.ids().size());
    column("prefix", stacks_.ids(), [&](StackId stack) {
      const StackId parent = stacks.parent(stack);
      number_or_null(static_cast<bool>(parent), parent ? stacks_[parent] : 0);
    });
    column("frame", stacks_.ids(), [&](StackId stack) { out_ << locations_[stacks.label(stack).location()]; });
    column("category", stacks_.ids(), [&](StackId stack) { out_ << int{categories_[profile_.function_of(stack)]}; });
    constant_columns({"subcategory"}, stacks_.ids(), "0");
    out_ << '}';

    const std::vector<LocationId>& frames = locations_.ids();
    open_table("frameTable", frames.size());
    column("func", frames, [&](LocationId id) { out_ << functions_[profile_.locations[id].function]; });
    column("category", frames, [&](LocationId id) { out_ << int{categories_[profile_.locations[id].function]}; });
    column("line", frames, [&](LocationId id) {
      const Location& at = profile_.locations[id];
      number_or_null(at.line > 0 && at.file == profile_.functions[at.function].file, at.line);
    });
    constant_columns({"address"}, frames, "-1");
    constant_columns({"inlineDepth", "subcategory", "innerWindowID"}, frames, "0");
    constant_columns({"nativeSymbol", "implementation", "column"}, frames, "null");
    out_ << '}';
  }

  // The strings are the names of the functions, then those of the modules, then the files.
  void write_functions_and_strings() {
    const std::vector<FunctionId>& functions = functions_.ids();
    const std::size_t first_module = functions.size();
    const std::size_t first_file = first_module + modules_.ids().size();
    open_table("funcTable", functions.size());
    column("name", functions, [&](FunctionId id) { out_ << functions_[id]; });
    column("resource", functions, [&](FunctionId id) {
      const ModuleId module = profile_.functions[id].module;
      out_ << (module ? std::int64_t{modules_[module]} : -1);
    });
    column("fileName", functions, [&](FunctionId id) {
      const FileId file = profile_.functions[id].file;
      number_or_null(static_cast<bool>(file), file ? first_file + files_[file] : 0);
    });
    column("lineNumber", functions,
           [&](FunctionId id) { number_or_null(profile_.functions[id].line > 0, profile_.functions[id].line); });
    constant_columns({"isJS", "relevantForJS"}, functions, "false");
    constant_columns({"columnNumber"}, functions, "null");
    out_ << '}';

    open_table("resourceTable", modules_.ids().size());
    column("lib", modules_.ids(), [&](ModuleId id) { out_ << id.index(); });
    column("name", modules_.ids(), [&](ModuleId id) { out_ << first_module + modules_[id]; });
    constant_columns({"host"}, modules_.ids(), "null");
    // A library.
    constant_columns({"type"}, modules_.ids(), "1");
    out_ << '}';

    std::vector<std::string_view> strings;
    strings.reserve(first_file + files_.ids().size());
    for (const FunctionId id : functions) strings.emplace_back(profile_.functions[id].name);
    for (const ModuleId id : modules_.ids()) strings.push_back(base_name(profile_.modules[id].path));
    for (const FileId id : files_.ids()) strings.emplace_back(profile_.files[id]);
    column("stringArray", strings, [&](std::string_view text) { out_ << json_string(text); });
  }

  const Profile& profile_;
  MetricId metric_id_;
  const Metric& metric_;
  Output& out_;
  IdVector<FunctionId, Category> categories_;
  std::map<std::int32_t, int> rows_of_tid_;
  UsedRows<StackId> stacks_{profile_.stacks.size()};
  UsedRows<LocationId> locations_{profile_.locations.size()};
  UsedRows<FunctionId> functions_{profile_.functions.size()};
  UsedRows<ModuleId> modules_{profile_.modules.size()};
  UsedRows<FileId> files_{profile_.files.size()};
};

}  // namespace

void write_firefox(const Profile& profile, const WriteOptions& options, Output& out) {
  FirefoxWriter(profile, options.metric, out).write();
}

}  // namespace proflens
