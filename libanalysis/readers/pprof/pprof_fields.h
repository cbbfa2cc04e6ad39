// pprof_fields.h: the field numbers of pprof's profile.proto, one enumeration for each message.
#pragma once

#include <cstdint>

namespace proflens::pprof {

// Names, units, paths and comments are indexes into the string table, whose first entry is empty.
// Ids of mappings, locations and functions start at 1; 0 is none.
enum class ProfileField : std::uint32_t {
  sample_type = 1,
  sample = 2,
  mapping = 3,
  location = 4,
  function = 5,
  string_table = 6,
  drop_frames = 7,
  keep_frames = 8,
  time_nanos = 9,
  duration_nanos = 10,
  period_type = 11,
  period = 12,
  comment = 13,
  default_sample_type = 14,
};

enum class ValueTypeField : std::uint32_t { type = 1, unit = 2 };

// Locations are listed leaf first. There is one value for each sample type.
enum class SampleField : std::uint32_t { location_id = 1, value = 2, label = 3 };

enum class LabelField : std::uint32_t { key = 1, str = 2, num = 3, num_unit = 4 };

enum class MappingField : std::uint32_t {
  id = 1,
  memory_start = 2,
  memory_limit = 3,
  file_offset = 4,
  filename = 5,
  build_id = 6,
  has_functions = 7,
  has_filenames = 8,
  has_line_numbers = 9,
  has_inline_frames = 10,
};

// Of several lines, the last is the function that the others were inlined into.
enum class LocationField : std::uint32_t { id = 1, mapping_id = 2, address = 3, line = 4, is_folded = 5 };

enum class LineField : std::uint32_t { function_id = 1, line = 2, column = 3 };

enum class FunctionField : std::uint32_t { id = 1, name = 2, system_name = 3, filename = 4, start_line = 5 };

}  // namespace proflens::pprof
