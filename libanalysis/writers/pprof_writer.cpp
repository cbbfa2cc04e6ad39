#include "writers/pprof_writer.h"

#include <absl/container/node_hash_map.h>
#include <libdeflate.h>

#include <algorithm>
#include <protozero/pbf_builder.hpp>

#include "analysis/stack_walk.h"
#include "readers/pprof/pprof_fields.h"
#include "support/grouping.h"

namespace proflens {
namespace {

using namespace pprof;
template <class Field>
using Message = protozero::pbf_builder<Field>;

// A pprof location: a frame, and the frames that were inlined into it.
using PlaceId = Id<struct PlaceTag>;

// The places of a stack's callers, as the bytes of a packed field. pprof lists the leaf first, so it grows backwards.
class CallerList {
 public:
  void push(std::uint64_t id) {
    const std::size_t length = protozero::length_of_varint(id);
    if (size_ + length > bytes_.size()) bytes_.insert(0, bytes_.size() + length, '\0');
    size_ += length;
    protozero::add_varint_to_buffer(&bytes_[bytes_.size() - size_], id);
  }
  void pop(std::uint64_t id) { size_ -= protozero::length_of_varint(id); }
  [[nodiscard]] std::string_view bytes() const { return std::string_view(bytes_).substr(bytes_.size() - size_); }

 private:
  std::string bytes_;
  std::size_t size_ = 0;
};

class PprofEncoder {
 public:
  PprofEncoder(const Profile& profile, MetricId shown) : profile_(profile), columns_(profile.metrics.size()) {
    index_of("");
    // pprof shows the last column unless it is told otherwise, and some of its readers cannot be told.
    std::size_t next = 0;
    for (const MetricId id : columns_.ids()) columns_[id] = id == shown ? columns_.size() - 1 : next++;
    for (const MetricId id : columns_.ids()) {
      if (id != shown) add_sample_type(profile.metrics[id]);
    }
    add_sample_type(profile.metrics[shown]);
    file_.add_int64(ProfileField::default_sample_type, index_of(profile.metrics[shown].name));
  }

  std::string encode() && {
    add_samples();
    add_mappings();
    add_places();
    if (!profile_.description.command.empty())
      file_.add_int64(ProfileField::comment, index_of(profile_.description.command));
    if (profile_.stacks_are_estimated) {
      file_.add_int64(ProfileField::comment,
                      index_of("The stacks are estimated from call arcs. Self costs are measured."));
    }
    for (const std::string* text : strings_) file_.add_string(ProfileField::string_table, *text);
    return std::move(bytes_);
  }

 private:
  std::int64_t index_of(std::string_view text) {
    const auto [entry, added] = string_indexes_.try_emplace(std::string(text), strings_.size());
    if (added) strings_.push_back(&entry->first);
    return entry->second;
  }

  void add_sample_type(const Metric& metric) {
    // Values are whole numbers, so decimals go into the unit.
    const std::string unit = metric.decimals > 0   ? fmt::format("1e-{} {}", metric.decimals, metric.unit)
                             : metric.unit == "ns" ? "nanoseconds"
                                                   : metric.unit;
    Message<ValueTypeField> type(file_, ProfileField::sample_type);
    type.add_int64(ValueTypeField::type, index_of(metric.name));
    type.add_int64(ValueTypeField::unit, index_of(unit));
  }

  // The encoded label fields of each thread.
  IdVector<ThreadId, std::string> thread_labels() {
    IdVector<ThreadId, std::string> labels(profile_.threads.size());
    for (const ThreadId id : labels.ids()) {
      const Thread& thread = profile_.threads[id];
      Message<SampleField> sample(labels[id]);
      const std::string pid = std::to_string(thread.pid);
      const std::string tid = std::to_string(thread.tid);
      for (const auto& [key, value] :
           {std::pair("pid", &pid), std::pair("tid", &tid), std::pair("comm", &thread.name)}) {
        if (value->empty()) continue;
        Message<LabelField> label(sample, SampleField::label);
        label.add_int64(LabelField::key, index_of(key));
        label.add_int64(LabelField::str, index_of(*value));
      }
    }
    return labels;
  }

  void add_samples() {
    const StackTable& stacks = profile_.stacks;
    Grouping<StackId, const Sample*> samples(stacks.size(), [&](auto add) {
      for (const Sample& sample : profile_.samples) add(sample.stack, &sample);
    });
    const IdVector<ThreadId, std::string> labels = thread_labels();
    IdVector<StackId, PlaceId> place_of(stacks.size());
    const auto is_call = [&](StackId stack) { return stacks.parent(stack) && !stacks.label(stack).inlined(); };
    CallerList list;
    if (profile_.stacks_are_estimated) list.push(id_of(places_.child({}, LocationId())));

    StackWalk(profile_, {})
        .run(
            [&](StackId stack) {
              const StackId parent = stacks.parent(stack);
              if (is_call(stack)) list.push(id_of(place_of[parent]));
              place_of[stack] = places_.child(parent && !is_call(stack) ? place_of[parent] : PlaceId(),
                                              stacks.label(stack).location());
              if (samples[stack].empty()) return;
              list.push(id_of(place_of[stack]));
              add_rows(samples[stack], list.bytes(), labels);
              list.pop(id_of(place_of[stack]));
            },
            [&](StackId stack) {
              if (is_call(stack)) list.pop(id_of(place_of[stacks.parent(stack)]));
            });
  }

  // One for each thread, with a value for each event.
  void add_rows(std::span<const Sample*> samples, std::string_view places,
                const IdVector<ThreadId, std::string>& labels) {
    std::ranges::sort(samples, {}, &Sample::thread);
    for (auto next = samples.begin(); next != samples.end();) {
      const ThreadId thread = (*next)->thread;
      values_.assign(columns_.size(), 0);
      for (; next != samples.end() && (*next)->thread == thread; ++next)
        values_[columns_[(*next)->metric]] += (*next)->weight;
      row_.clear();
      Message<SampleField> row(row_);
      row.add_bytes(SampleField::location_id, places.data(), places.size());
      row.add_packed_int64(SampleField::value, values_.begin(), values_.end());
      if (thread) row_ += labels[thread];
      file_.add_message(ProfileField::sample, row_);
    }
  }

  void add_mappings() {
    // pprof takes the first mapping for the program, and merges those whose addresses adjoin.
    constexpr std::uint64_t spacing = std::uint64_t{1} << 32;
    for (const bool is_main : {true, false}) {
      for (const ModuleId id : profile_.modules.ids()) {
        const Module& module = profile_.modules[id];
        if (module.is_main != is_main) continue;
        Message<MappingField> mapping(file_, ProfileField::mapping);
        mapping.add_uint64(MappingField::id, id_of(id));
        mapping.add_uint64(MappingField::memory_start, id_of(id) * spacing);
        mapping.add_uint64(MappingField::memory_limit, id_of(id) * spacing + spacing / 2);
        mapping.add_int64(MappingField::filename, index_of(module.path));
        mapping.add_int64(MappingField::build_id, index_of(module.build_id));
        // These keep pprof from looking for the binary.
        for (const MappingField flag : {MappingField::has_functions, MappingField::has_filenames,
                                        MappingField::has_line_numbers, MappingField::has_inline_frames}) {
          mapping.add_bool(flag, true);
        }
      }
    }
  }

  void add_places() {
    // The row after the profile's own is the root of estimated stacks.
    const FunctionId estimate_mark(profile_.functions.size());
    IdVector<FunctionId, bool> used(profile_.functions.size() + 1);
    for (const PlaceId id : places_.ids()) {
      Message<LocationField> place(file_, ProfileField::location);
      place.add_uint64(LocationField::id, id_of(id));
      ModuleId module;
      for (PlaceId frame = id; frame; frame = places_.parent(frame)) {
        const Location at = places_.label(frame) ? profile_.locations[places_.label(frame)] : Location{estimate_mark};
        used[at.function] = true;
        Message<LineField> line(place, LocationField::line);
        line.add_uint64(LineField::function_id, id_of(at.function));
        if (at.function == estimate_mark) continue;
        module = profile_.functions[at.function].module;
        // A line is in its function's file, and one of another file would point at the wrong text.
        if (at.line > 0 && at.file == profile_.functions[at.function].file) line.add_int64(LineField::line, at.line);
      }
      if (module) place.add_uint64(LocationField::mapping_id, id_of(module));
    }
    for (const FunctionId id : used.ids()) {
      if (used[id])
        add_function(id, id == estimate_mark ? Function{std::string(pseudo::estimated)} : profile_.functions[id]);
    }
  }

  void add_function(FunctionId id, const Function& function) {
    Message<FunctionField> message(file_, ProfileField::function);
    message.add_uint64(FunctionField::id, id_of(id));
    message.add_int64(FunctionField::name, index_of(function.name));
    // pprof shortens a name that equals its system name, and so merges overloads.
    if (!function.mangled_name.empty()) message.add_int64(FunctionField::system_name, index_of(function.mangled_name));
    if (function.file) message.add_int64(FunctionField::filename, index_of(profile_.files[function.file]));
    if (function.line > 0) message.add_int64(FunctionField::start_line, function.line);
  }

  template <class Tag>
  static std::uint64_t id_of(Id<Tag> id) {
    return std::uint64_t{id.index()} + 1;
  }

  const Profile& profile_;
  IdVector<MetricId, std::size_t> columns_;
  std::string bytes_;
  Message<ProfileField> file_{bytes_};
  absl::node_hash_map<std::string, std::int64_t> string_indexes_;
  std::vector<const std::string*> strings_;
  PrefixTree<PlaceId, LocationId> places_;
  std::vector<Cost> values_;
  std::string row_;
};

}  // namespace

void write_pprof(const Profile& profile, const WriteOptions& options, Output& out) {
  const std::string encoded = PprofEncoder(profile, options.metric).encode();
  constexpr int level = 1;
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  const std::size_t bound = libdeflate_gzip_compress_bound(compressor.get(), encoded.size());
  const auto compressed = std::make_unique_for_overwrite<char[]>(bound);
  out << std::string_view(compressed.get(), libdeflate_gzip_compress(compressor.get(), encoded.data(), encoded.size(),
                                                                     compressed.get(), bound));
}

}  // namespace proflens
