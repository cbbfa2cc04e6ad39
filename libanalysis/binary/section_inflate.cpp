#include "binary/section_inflate.h"

#include <libdeflate.h>
#include <llvm/BinaryFormat/ELF.h>
#include <sys/mman.h>
#include <zstd.h>

#include "support/input_limits.h"

namespace proflens {
namespace {

struct Packed {
  std::uint32_t method = 0;
  std::uint64_t size = 0;
  Bytes data;
};

Packed packing_of(const ElfFile& file, const Section& section) {
  if (section.name.starts_with(".zdebug")) {
    ByteCursor header(section.stored, std::endian::big, file.path());
    header.skip(4);
    return {llvm::ELF::ELFCOMPRESS_ZLIB, header.u64(), header.rest()};
  }
  ByteCursor header = file.cursor(section.stored);
  const std::uint32_t method = header.u32();
  header.skip(file.pointer_size() - 4);
  const std::uint64_t size = header.word(file.pointer_size());
  header.skip(file.pointer_size());
  return {method, size, header.rest()};
}

bool unpack(const Packed& packed, std::span<std::uint8_t> into) {
  if (packed.method == llvm::ELF::ELFCOMPRESS_ZSTD) {
    return ZSTD_decompress(into.data(), into.size(), packed.data.data(), packed.data.size()) == into.size();
  }
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  return inflater && packed.method == llvm::ELF::ELFCOMPRESS_ZLIB &&
         libdeflate_zlib_decompress(inflater.get(), packed.data.data(), packed.data.size(), into.data(), into.size(),
                                    nullptr) == LIBDEFLATE_SUCCESS;
}

}  // namespace

SectionBuffer::SectionBuffer(std::size_t size) : size_(size) {
  // Huge pages save a page fault for every 4 KB that is written.
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool large = size >= huge_page / 2;
  const std::size_t rounded = large ? (size + huge_page - 1) / huge_page * huge_page : size + 1;
  memory_.reset(static_cast<std::uint8_t*>(large ? std::aligned_alloc(huge_page, rounded) : std::malloc(rounded)));
  if (!memory_) throw Error("a section does not fit in memory");
  if (large) ::madvise(memory_.get(), rounded, MADV_HUGEPAGE);
}

SectionBuffer inflate_section(const ElfFile& file, const Section& section) {
  const Packed packed = packing_of(file, section);
  if (limits::expands_too_far(packed.data.size(), packed.size))
    throw file_error(file.path(), "a section expands too far");
  SectionBuffer buffer(packed.size);
  if (!unpack(packed, buffer.bytes())) throw file_error(file.path(), "a compressed section is damaged");
  file.release(section.stored);
  return buffer;
}

}  // namespace proflens
