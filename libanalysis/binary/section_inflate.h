// section_inflate.h: the contents of compressed ELF sections.
#pragma once

#include <cstdlib>
#include <memory>

#include "binary/elf_file.h"

namespace proflens {

// Bytes that start uninitialised, since clearing them would cost a good part of inflating them.
class SectionBuffer {
 public:
  SectionBuffer() = default;
  explicit SectionBuffer(std::size_t size);

  [[nodiscard]] std::span<std::uint8_t> bytes() const { return {memory_.get(), size_}; }

 private:
  std::unique_ptr<std::uint8_t, void (*)(void*)> memory_{nullptr, std::free};
  std::size_t size_ = 0;
};

// Throws an Error if the section is damaged or expands past the limit.
[[nodiscard]] SectionBuffer inflate_section(const ElfFile& file, const Section& section);

}  // namespace proflens
