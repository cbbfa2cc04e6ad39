// gmon_file.h: parses the GNU and BSD layouts of gmon.out, none of which states its pointer size.
#pragma once

#include <string_view>

#include "support/bytes.h"
#include "validate/gmon_data.h"

namespace proflens::gmon {

[[nodiscard]] bool has_gnu_header(Bytes head);
[[nodiscard]] bool has_bsd_header(Bytes head);

// Throws an Error with the offset.
[[nodiscard]] Data parse_file(Bytes bytes, std::string_view name);

}  // namespace proflens::gmon
