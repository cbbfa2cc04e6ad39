#include "readers/pprof/pprof_tables.h"

#include <fmt/core.h>

#include <protozero/pbf_message.hpp>

#include "support/error.h"
#include "support/text.h"

namespace proflens::pprof {
namespace {

using protozero::data_view;
using protozero::pbf_wire_type;

// Calls on_number(field, value) for each varint, and on_bytes(field, view) for each text, message or packed list.
template <class Field, class OnNumber, class OnBytes>
void for_each_field(data_view bytes, OnNumber on_number, OnBytes on_bytes) {
  for (protozero::pbf_message<Field> message(bytes); message.next();) {
    const Field field = message.tag();
    if (message.wire_type() == pbf_wire_type::varint) {
      on_number(field, message.get_uint64());
    } else if (message.wire_type() == pbf_wire_type::length_delimited) {
      on_bytes(field, message.get_view());
    } else {
      message.skip();
    }
  }
}

// Stores the varint of each listed field.
template <class Field, class OnBytes>
void read_numbers(data_view bytes, std::initializer_list<std::pair<Field, std::uint64_t*>> wanted, OnBytes on_bytes) {
  const auto store = [&](Field field, std::uint64_t value) {
    for (const auto& [name, target] : wanted) {
      if (name == field) *target = value;
    }
  };
  for_each_field<Field>(bytes, store, on_bytes);
}

template <class Field>
void read_numbers(data_view bytes, std::initializer_list<std::pair<Field, std::uint64_t*>> wanted) {
  read_numbers<Field>(bytes, wanted, [](Field, data_view) {});
}

void append_packed(data_view bytes, std::vector<std::uint64_t>& numbers) {
  const char* const end = bytes.data() + bytes.size();
  for (const char* at = bytes.data(); at != end;) numbers.push_back(protozero::decode_varint(&at, end));
}

// As for_each_field, for the whole file.
template <class OnNumber, class OnBytes>
void for_each_top_field(Input& input, OnNumber on_number, OnBytes on_bytes) {
  constexpr std::size_t release_step = 4 << 20;
  const std::string_view all = input.text();
  std::size_t offset = 0;
  std::size_t released = 0;
  try {
    for_each_field<ProfileField>({all.data(), all.size()}, on_number, [&](ProfileField field, data_view bytes) {
      on_bytes(field, bytes);
      offset = bytes.data() + bytes.size() - all.data();
      if (offset - released < release_step) return;
      input.release(as_bytes(all.substr(released, offset - released)));
      released = offset;
    });
  } catch (const protozero::end_of_buffer_exception&) {
    throw error_at_offset(input.name(), offset, "a field runs past its end: the file is cut or damaged");
  } catch (const protozero::exception& problem) {
    throw error_at_offset(input.name(), offset, fmt::format("not a protocol buffer ({})", problem.what()));
  } catch (const Error& error) {
    throw error_at_offset(input.name(), offset, error.what());
  }
}

void add_mapping(data_view bytes, Tables& tables) {
  using enum MappingField;
  std::uint64_t key = 0;
  MappingRow row;
  read_numbers<MappingField>(bytes, {{id, &key},
                                     {memory_start, &row.start},
                                     {memory_limit, &row.limit},
                                     {file_offset, &row.file_offset},
                                     {filename, &row.path},
                                     {build_id, &row.build_id}});
  if (tables.mappings.empty()) tables.main_mapping = key;
  tables.mappings[key] = row;
}

void add_function(data_view bytes, Tables& tables) {
  using enum FunctionField;
  std::uint64_t key = 0;
  FunctionRow row;
  read_numbers<FunctionField>(
      bytes,
      {{id, &key}, {name, &row.name}, {system_name, &row.system_name}, {filename, &row.file}, {start_line, &row.line}});
  tables.functions[key] = row;
}

void add_location(data_view bytes, Tables& tables) {
  using enum LocationField;
  std::uint64_t key = 0;
  LocationRow row;
  const auto add_line = [&](LocationField field, data_view inner) {
    if (field != line) return;
    LineRow& added = row.lines.emplace_back();
    read_numbers<LineField>(inner, {{LineField::function_id, &added.function}, {LineField::line, &added.line}});
  };
  read_numbers<LocationField>(bytes, {{id, &key}, {mapping_id, &row.mapping}, {address, &row.address}}, add_line);
  tables.locations[key] = std::move(row);
}

// The format has no threads, but converters agree on these labels.
void read_label(data_view bytes, const Tables& tables, SampleRow& sample) {
  std::uint64_t key = 0;
  std::uint64_t text = 0;
  std::uint64_t number = 0;
  read_numbers<LabelField>(bytes, {{LabelField::key, &key}, {LabelField::str, &text}, {LabelField::num, &number}});
  const std::string_view name = tables.text(key);
  const std::string_view value = tables.text(text);
  const auto id = [&] { return parse_integer<std::int32_t>(value).value_or(static_cast<std::int32_t>(number)); };
  if (name == "pid") sample.pid = id();
  if (name == "tid" || name == "thread id") sample.tid = id();
  if (name == "comm" || name == "thread" || name == "thread name" || name == "thread_comm") sample.thread_name = value;
}

}  // namespace

std::string_view Tables::text(std::uint64_t index) const {
  if (index >= strings.size()) throw Error(fmt::format("string {} is missing: the file is cut or damaged", index));
  return strings[index];
}

Tables read_tables(Input& input) {
  Tables tables;
  const auto on_number = [&](ProfileField field, std::uint64_t value) {
    if (field == ProfileField::default_sample_type) tables.default_sample_type = value;
    if (field == ProfileField::comment) tables.comments.push_back(value);
  };
  for_each_top_field(input, on_number, [&](ProfileField field, data_view bytes) {
    if (field == ProfileField::string_table) tables.strings.emplace_back(bytes.data(), bytes.size());
    if (field == ProfileField::mapping) add_mapping(bytes, tables);
    if (field == ProfileField::function) add_function(bytes, tables);
    if (field == ProfileField::location) add_location(bytes, tables);
    if (field == ProfileField::comment) append_packed(bytes, tables.comments);
    if (field == ProfileField::sample_type) {
      ValueType& added = tables.sample_types.emplace_back();
      read_numbers<ValueTypeField>(bytes, {{ValueTypeField::type, &added.type}, {ValueTypeField::unit, &added.unit}});
    }
  });
  return tables;
}

void for_each_sample(Input& input, const Tables& tables, const std::function<void(const SampleRow&)>& visit) {
  SampleRow sample;
  const auto on_number = [&](SampleField field, std::uint64_t value) {
    if (field == SampleField::location_id) sample.locations.push_back(value);
    if (field == SampleField::value) sample.values.push_back(value);
  };
  const auto on_bytes = [&](SampleField field, data_view bytes) {
    if (field == SampleField::location_id) append_packed(bytes, sample.locations);
    if (field == SampleField::value) append_packed(bytes, sample.values);
    if (field == SampleField::label) read_label(bytes, tables, sample);
  };
  for_each_top_field(
      input, [](ProfileField, std::uint64_t) {},
      [&](ProfileField field, data_view bytes) {
        if (field != ProfileField::sample) return;
        sample.locations.clear();
        sample.values.clear();
        sample.pid = sample.tid = 0;
        sample.thread_name = {};
        for_each_field<SampleField>(bytes, on_number, on_bytes);
        if (sample.values.size() != tables.sample_types.size()) {
          throw Error(
              fmt::format("a sample has {} values for {} types", sample.values.size(), tables.sample_types.size()));
        }
        visit(sample);
      });
}

}  // namespace proflens::pprof
