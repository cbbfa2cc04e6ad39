// debug_info.h: the DWARF sections of one file, and its units.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "binary/elf_file.h"
#include "binary/lazy.h"
#include "symbolize/dwarf/entries.h"

namespace proflens::dwarf {

struct Sections {
  // `suffix` is ".dwo" for split DWARF.
  explicit Sections(std::shared_ptr<const ElfFile> elf, std::string_view suffix = "");
  // Those that the constructor reads, so that they can be inflated in parallel beforehand.
  [[nodiscard]] static std::vector<const Section*> needed_from(const ElfFile& elf);

  std::shared_ptr<const ElfFile> file;
  Bytes info;
  Bytes abbrev;
  Bytes aranges;
  Bytes line;
  Bytes str;
  Bytes line_str;
  Bytes str_offsets;
  Bytes addr;
  Bytes ranges;
  Bytes rnglists;
};

class Unit;

// Safe to share between threads.
class DebugInfo {
 public:
  // Ranges that begin below `first_code` are those of functions that the linker discarded. `supplement` may be null.
  DebugInfo(Sections sections, Address first_code, std::unique_ptr<const DebugInfo> supplement = nullptr);
  ~DebugInfo();

  [[nodiscard]] const Sections& sections() const { return sections_; }
  [[nodiscard]] Address first_code() const { return first_code_; }
  [[nodiscard]] const DebugInfo* supplement() const { return supplement_.get(); }
  [[nodiscard]] ByteCursor cursor(Bytes section, std::uint64_t offset) const {
    return sections_.file->cursor(section).at(offset);
  }

  // Up to the first damaged one.
  [[nodiscard]] const std::vector<std::uint64_t>& unit_offsets() const;
  // The unit that holds this offset of .debug_info. It is kept, since others are likely to refer to it too.
  [[nodiscard]] const Unit& unit_holding(std::uint64_t offset) const;
  // Shared by the units that use it at the same time.
  [[nodiscard]] std::shared_ptr<const Abbreviations> abbreviations(std::uint64_t offset, Encoding encoding) const;

  // Pages of the file count as this process's memory once they are read, so they are given back every so often.
  void count_read(std::uint64_t bytes) const;
  // What reading at a new place brings in.
  void count_seek() const { count_read(64 << 10); }

 private:
  Sections sections_;
  Address first_code_;
  std::unique_ptr<const DebugInfo> supplement_;
  Lazy<std::vector<std::uint64_t>> unit_offsets_;
  mutable std::atomic<std::uint64_t> bytes_read_ = 0;
  mutable std::atomic<std::uint64_t> resident_after_release_ = 0;
  mutable std::mutex abbreviations_lock_;
  mutable std::map<std::pair<std::uint64_t, Encoding>, std::weak_ptr<const Abbreviations>> abbreviations_;
  mutable std::mutex units_lock_;
  mutable std::map<std::uint64_t, std::unique_ptr<const Unit>> units_;
};

}  // namespace proflens::dwarf
