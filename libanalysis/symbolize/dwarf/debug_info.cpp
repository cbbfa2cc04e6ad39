#include "symbolize/dwarf/debug_info.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "symbolize/dwarf/unit.h"

namespace proflens::dwarf {
namespace {

constexpr std::pair<std::string_view, Bytes Sections::*> section_names[] = {
    {".debug_info", &Sections::info},       {".debug_abbrev", &Sections::abbrev},
    {".debug_aranges", &Sections::aranges}, {".debug_line", &Sections::line},
    {".debug_str", &Sections::str},         {".debug_line_str", &Sections::line_str},
    {".debug_addr", &Sections::addr},       {".debug_str_offsets", &Sections::str_offsets},
    {".debug_ranges", &Sections::ranges},   {".debug_rnglists", &Sections::rnglists}};

// How much of all mapped files counts as this process's memory; 0 if the system does not say.
std::uint64_t resident_file_bytes() {
  std::uint64_t all_pages = 0;
  std::uint64_t resident_pages = 0;
  std::uint64_t file_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages >> file_pages;
  return file_pages * ::getpagesize();
}

}  // namespace

Sections::Sections(std::shared_ptr<const ElfFile> elf, std::string_view suffix) : file(std::move(elf)) {
  for (const auto& [name, member] : section_names) this->*member = file->contents(std::string(name).append(suffix));
}

std::vector<const Section*> Sections::needed_from(const ElfFile& elf) {
  std::vector<const Section*> needed;
  for (const auto& [name, member] : section_names) {
    if (const Section* section = elf.section(name)) needed.push_back(section);
  }
  return needed;
}

DebugInfo::DebugInfo(Sections sections, Address first_code, std::unique_ptr<const DebugInfo> supplement)
    : sections_(std::move(sections)), first_code_(first_code), supplement_(std::move(supplement)) {}
DebugInfo::~DebugInfo() = default;

const std::vector<std::uint64_t>& DebugInfo::unit_offsets() const {
  return unit_offsets_.get([&] {
    std::vector<std::uint64_t> offsets;
    try {
      for (std::uint64_t offset = 0; offset < sections_.info.size();) {
        ByteCursor header = cursor(sections_.info, offset);
        std::uint8_t offset_size = 0;
        offsets.push_back(std::exchange(offset, read_extent(header, offset_size)));
        count_seek();
      }
    } catch (const Error&) {
      return offsets;
    }
    return offsets;
  });
}

const Unit& DebugInfo::unit_holding(std::uint64_t offset) const {
  const auto after = std::ranges::upper_bound(unit_offsets(), offset);
  if (after == unit_offsets().begin()) throw file_error(sections_.file->path(), "a DWARF reference leads nowhere");
  const std::lock_guard held(units_lock_);
  std::unique_ptr<const Unit>& unit = units_[after[-1]];
  if (!unit) unit = std::make_unique<Unit>(*this, after[-1]);
  return *unit;
}

std::shared_ptr<const Abbreviations> DebugInfo::abbreviations(std::uint64_t offset, Encoding encoding) const {
  const std::pair key(offset, encoding);
  std::unique_lock held(abbreviations_lock_);
  if (auto shared = abbreviations_[key].lock()) return shared;
  held.unlock();
  auto parsed = std::make_shared<const Abbreviations>(cursor(sections_.abbrev, offset), encoding);
  held.lock();
  abbreviations_[key] = parsed;
  return parsed;
}

// One page fault can map from 4 KB to 2 MB, so the count only decides when to ask the kernel.
void DebugInfo::count_read(std::uint64_t bytes) const {
  constexpr std::uint64_t allowance = std::uint64_t{32} << 20;
  constexpr std::uint64_t between_checks = std::uint64_t{1} << 20;
  if (sections_.info.size() + sections_.str.size() + sections_.line.size() < allowance) return;
  if (bytes_read_.fetch_add(bytes) + bytes < between_checks) return;
  bytes_read_ = 0;
  if (resident_file_bytes() < resident_after_release_ + allowance) return;
  sections_.file->release_all();
  resident_after_release_ = resident_file_bytes();
}

}  // namespace proflens::dwarf
