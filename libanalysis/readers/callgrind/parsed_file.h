// parsed_file.h: a callgrind file with its costs summed, before its entries are folded into functions.
#pragma once

#include "model/profile_builder.h"
#include "readers/callgrind/header.h"
#include "readers/text_blocks.h"

namespace proflens::callgrind {

using NameId = Id<struct NameTag>;
using EntryId = Id<struct EntryTag>;

// A function in one role. Entries that differ only in their caller suffixes are already one.
struct Entry {
  NameId name;
  ModuleId module;
  FileId file;
  Role role = Role::outermost;
  // Whether it was ever named by `fn=`, or by `cfn=` together with a file.
  bool has_block = false;
  bool file_was_given = false;
  // Where calls land.
  std::uint32_t line = 0;
};

struct Place {
  EntryId entry;
  FileId file;
  std::uint32_t line = 0;
};

struct Call {
  Place site;
  EntryId callee;
  std::uint64_t count = 0;
};

struct ParsedFile {
  Header header;
  IdVector<NameId, std::string> names;
  IdVector<EntryId, Entry> entries;
  // Each with one row of costs, which may be wider than the number of events.
  std::vector<Place> places;
  CostMatrix place_costs;
  std::vector<Call> calls;
  CostMatrix call_costs;

  bool ends_in_mid_record = false;
  std::uint64_t unknown_lines = 0;
  std::string first_unknown_line;
};

// Modules and files go straight into `builder`. Without `keep_lines`, an entry has one place.
[[nodiscard]] ParsedFile parse_file(const TextBlocks& text, ProfileBuilder& builder, bool keep_lines);

// Throws an Error if a table of costs of this size is out of all proportion to real profiles.
void require_sane_table(std::size_t rows, std::size_t events);

}  // namespace proflens::callgrind
