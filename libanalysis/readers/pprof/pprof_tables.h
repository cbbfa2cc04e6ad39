// pprof_tables.h: the tables of a pprof file, to which its samples refer.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string_view>
#include <vector>

#include "readers/pprof/pprof_fields.h"
#include "support/input.h"

namespace proflens::pprof {

// Each std::uint64_t that stands for text is an index for Tables::text().
struct ValueType {
  std::uint64_t type = 0;
  std::uint64_t unit = 0;
};

struct MappingRow {
  std::uint64_t start = 0;
  std::uint64_t limit = 0;
  std::uint64_t file_offset = 0;
  std::uint64_t path = 0;
  std::uint64_t build_id = 0;
};

struct FunctionRow {
  std::uint64_t name = 0;
  std::uint64_t system_name = 0;
  std::uint64_t file = 0;
  std::uint64_t line = 0;
};

struct LineRow {
  std::uint64_t function = 0;
  std::uint64_t line = 0;
};

struct LocationRow {
  std::uint64_t mapping = 0;
  std::uint64_t address = 0;
  // Innermost first.
  std::vector<LineRow> lines;
};

struct SampleRow {
  // Leaf first.
  std::vector<std::uint64_t> locations;
  std::vector<std::uint64_t> values;
  std::int32_t pid = 0;
  std::int32_t tid = 0;
  std::string_view thread_name;
};

struct Tables {
  std::vector<std::string_view> strings;
  std::vector<ValueType> sample_types;
  std::uint64_t default_sample_type = 0;
  std::vector<std::uint64_t> comments;
  // The first mapping is the program.
  std::uint64_t main_mapping = 0;
  absl::flat_hash_map<std::uint64_t, MappingRow> mappings;
  absl::flat_hash_map<std::uint64_t, FunctionRow> functions;
  absl::flat_hash_map<std::uint64_t, LocationRow> locations;

  // Throws an Error if there is no such string.
  [[nodiscard]] std::string_view text(std::uint64_t index) const;
};

// The tables can come in any order, so the samples take a pass of their own. Both throw an Error with the offset.
[[nodiscard]] Tables read_tables(Input& input);
void for_each_sample(Input& input, const Tables& tables, const std::function<void(const SampleRow&)>& visit);

}  // namespace proflens::pprof
