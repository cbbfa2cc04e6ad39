// json_parts.h: the pieces that every command's JSON shares. Output is streamed, since a report can be large.
#pragma once

#include <span>

#include "model/profile.h"
#include "support/escape.h"
#include "support/output.h"

namespace proflens {

// Writes an array with write_item(item) for each item, one on a line.
template <class Items, class WriteItem>
void write_json_array(Output& out, const Items& items, WriteItem write_item) {
  std::string_view separator = "\n  ";
  out << '[';
  for (const auto& item : items) {
    out << std::exchange(separator, ",\n  ");
    write_item(item);
  }
  out << ']';
}

// The members "name", "object" and "file", with no braces.
void write_json_function(Output& out, const Profile& profile, FunctionId function);
// Arrays.
void write_json_events(Output& out, const Profile& profile);
void write_json_findings(Output& out, std::span<const Finding> findings);

}  // namespace proflens
