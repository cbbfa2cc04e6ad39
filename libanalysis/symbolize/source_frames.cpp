#include "symbolize/source_frames.h"

#include <algorithm>

#include "binary/debug_files.h"
#include "support/parallel.h"
#include "symbolize/dwarf/unit_finder.h"
#include "symbolize/dwarf/unit_frames.h"

namespace proflens {
namespace {

// What outlives the search.
struct Kept {
  dwarf::TextPool pool;
  std::deque<dwarf::UnitFrames> units;
};

// The search in one binary.
struct Search {
  Search(const SourceQuery& asked, SourceFrames& answer)
      : query(asked),
        result(answer),
        // The query's binary outlives the search.
        file(std::shared_ptr<void>(), asked.binary->dwarf_file()),
        supplement(find_supplement(asked.binary->places(), *file)),
        split_units(*asked.binary) {}

  const SourceQuery& query;
  SourceFrames& result;
  std::shared_ptr<const ElfFile> file;
  std::shared_ptr<const ElfFile> supplement;
  dwarf::SplitUnits split_units;
  std::unique_ptr<const dwarf::DebugInfo> info;
  std::vector<dwarf::UnitAddresses> units;
  std::shared_ptr<Kept> kept = std::make_shared<Kept>();
};

Address first_code_of(const ElfFile& file) {
  Address first(UINT64_MAX);
  for (const Section& section : file.sections()) {
    if (section.executable) first = std::min(first, section.address);
  }
  return first;
}

// The largest goes first, so that the others are inflated beside it.
void inflate_sections(const std::deque<Search>& searches, unsigned jobs) {
  std::vector<std::pair<const ElfFile*, const Section*>> packed;
  for (const Search& search : searches) {
    for (const ElfFile* file : {search.file.get(), search.supplement.get()}) {
      for (const Section* section : file ? dwarf::Sections::needed_from(*file) : std::vector<const Section*>()) {
        if (section->compressed) packed.emplace_back(file, section);
      }
    }
  }
  std::ranges::sort(packed, std::greater(), [](const auto& task) { return task.second->stored.size(); });
  parallel_for(packed.size(), jobs,
               [&](std::size_t index) { std::ignore = packed[index].first->contents(*packed[index].second); });
}

void find_units(Search& search) {
  const Address first_code = first_code_of(*search.file);
  auto supplement =
      search.supplement ? std::make_unique<dwarf::DebugInfo>(dwarf::Sections(search.supplement), first_code) : nullptr;
  search.info = std::make_unique<dwarf::DebugInfo>(dwarf::Sections(search.file), first_code, std::move(supplement));
  search.units = dwarf::find_units(*search.info, search.query.addresses);
  search.kept->units.resize(search.units.size());
}

void read_unit(Search& search, std::size_t number, const LoadOptions& options) {
  const dwarf::UnitAddresses& unit = search.units[number];
  std::vector<Address> addresses;
  addresses.reserve(unit.indexes.size());
  for (const std::uint32_t index : unit.indexes) addresses.push_back(search.query.addresses[index]);
  dwarf::UnitFrames& found = search.kept->units[number];
  found = dwarf::find_unit_frames(*search.info, search.split_units, unit.unit_offset, addresses, options,
                                  search.kept->pool);
  for (std::size_t at = 0, start = 0; at < found.ends.size(); start = found.ends[at++]) {
    search.result.frames[unit.indexes[at]] = std::span(found.frames).subspan(start, found.ends[at] - start);
  }
}

std::string gap_in(const Search& search, const dwarf::UnitFrames& unit) {
  const std::string_view absent = search.supplement ? "" : supplement_link(*search.file).name;
  if (!absent.empty()) return std::string(absent) + ", which dwz made, was not found";
  if (!unit.missing_file.empty()) return unit.missing_file + " was not found, or is of another build";
  return unit.ends.empty() ? search.file->path() + " has debug information that cannot be read" : "";
}

}  // namespace

std::vector<SourceFrames> find_source_frames(std::span<const SourceQuery> queries, const LoadOptions& options) {
  std::vector<SourceFrames> results(queries.size());
  std::deque<Search> searches;
  for (std::size_t index = 0; index < queries.size(); ++index) {
    const SourceQuery& query = queries[index];
    results[index].frames.resize(query.addresses.size());
    if (query.addresses.empty() || !query.binary->dwarf_file()) continue;
    results[index].storage = searches.emplace_back(query, results[index]).kept;
  }
  if (searches.empty()) return results;

  options.report("Reading debug information", -1);
  inflate_sections(searches, options.jobs);
  parallel_for(searches.size(), options.jobs, [&](std::size_t index) { find_units(searches[index]); });
  std::vector<std::pair<Search*, std::size_t>> units;
  for (Search& search : searches) {
    for (std::size_t number = 0; number < search.units.size(); ++number) units.emplace_back(&search, number);
  }
  parallel_for(units.size(), options.jobs, [&](std::size_t index) {
    options.report("Reading debug information", static_cast<double>(index) / static_cast<double>(units.size()));
    read_unit(*units[index].first, units[index].second, options);
  });
  for (const auto& [search, number] : units) {
    const dwarf::UnitFrames& unit = search->kept->units[number];
    for (const SourceFunction& function : unit.functions) search->result.functions.push_back(&function);
    if (search->result.gap.empty()) search->result.gap = gap_in(*search, unit);
  }
  return results;
}

}  // namespace proflens
