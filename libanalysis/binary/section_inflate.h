// section_inflate.h: the contents of compressed ELF sections.
#pragma once

#include <memory>

#include "binary/elf_file.h"
#include "support/mapped_file.h"

namespace proflens {

// The bytes of a section that cannot be used as stored: in memory, or in a temporary file.
class SectionBuffer {
 public:
  SectionBuffer() = default;
  explicit SectionBuffer(std::size_t size);

  explicit SectionBuffer(std::shared_ptr<const MappedFile> file) : file_(std::move(file)) {}

  [[nodiscard]] Bytes bytes() const { return file_ ? file_->bytes() : writable(); }
  // Empty if the bytes are in a file.
  [[nodiscard]] std::span<std::uint8_t> writable() const { return {memory_.get(), size_}; }
  // Takes the pages of a file out of this process's memory. They stay readable.
  void release() const {
    if (file_) file_->release(file_->bytes());
  }

 private:
  std::shared_ptr<const MappedFile> file_;
  std::shared_ptr<std::uint8_t> memory_;
  std::size_t size_ = 0;
};

// A very large section goes to an unnamed temporary file, so that memory stays bounded.
// Throws an Error if the section is damaged or expands past the limit.
[[nodiscard]] SectionBuffer inflate_section(const ElfFile& file, const Section& section);

}  // namespace proflens
