#include "binary/section_inflate.h"

#include <libdeflate.h>
#include <llvm/BinaryFormat/ELF.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "support/input_limits.h"

namespace proflens {
namespace {

constexpr std::uint64_t largest_in_memory = std::uint64_t{48} << 20;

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

// Inflates a piece at a time, which libdeflate cannot.
class PieceInflater {
 public:
  explicit PieceInflater(std::uint32_t method)
      : zstd_(method == llvm::ELF::ELFCOMPRESS_ZSTD ? ZSTD_createDCtx() : nullptr) {
    inflateInit(&zlib_);
  }
  PieceInflater(const PieceInflater&) = delete;
  PieceInflater& operator=(const PieceInflater&) = delete;
  ~PieceInflater() {
    inflateEnd(&zlib_);
    ZSTD_freeDCtx(zstd_);
  }

  // Takes what it uses off `input`, and returns what it made. None if the data is damaged.
  std::optional<Bytes> next(Bytes& input) {
    ZSTD_inBuffer from{input.data(), std::min(input.size(), piece_.size()), 0};
    ZSTD_outBuffer to{piece_.data(), piece_.size(), 0};
    if (zstd_) {
      if (ZSTD_isError(ZSTD_decompressStream(zstd_, &to, &from))) return std::nullopt;
    } else {
      zlib_.next_in = const_cast<std::uint8_t*>(input.data());
      zlib_.avail_in = from.size;
      zlib_.next_out = piece_.data();
      zlib_.avail_out = to.size;
      if (inflate(&zlib_, Z_NO_FLUSH) < Z_OK) return std::nullopt;
      from.pos = from.size - zlib_.avail_in;
      to.pos = to.size - zlib_.avail_out;
    }
    if (from.pos == 0 && to.pos == 0) return std::nullopt;
    input = input.subspan(from.pos);
    return Bytes(piece_).first(to.pos);
  }

 private:
  ZSTD_DCtx* zstd_;
  z_stream zlib_{};
  std::vector<std::uint8_t> piece_ = std::vector<std::uint8_t>(1 << 20);
};

// Null if that fails, as on a full disk.
std::shared_ptr<const MappedFile> unpack_to_file(const ElfFile& file, const Packed& packed) try {
  const FileDescriptor copy = unnamed_temporary_file(file.path());
  PieceInflater inflater(packed.method);
  Bytes input = packed.data;
  for (std::uint64_t made = 0; made != packed.size;) {
    const std::optional<Bytes> piece = inflater.next(input);
    if (!piece || piece->size() > packed.size - made) return nullptr;
    made += piece->size();
    copy.write_all(*piece, file.path());
    file.release(packed.data.first(packed.data.size() - input.size()));
  }
  file.release(packed.data);
  return std::make_shared<const MappedFile>(copy, file.path());
} catch (const Error&) {
  return nullptr;
}

}  // namespace

// Populating all pages at once is quicker than a fault for each.
SectionBuffer::SectionBuffer(std::size_t size) : size_(size) {
  void* start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (start == MAP_FAILED) throw Error("a section is empty or does not fit in memory");
  memory_.reset(static_cast<std::uint8_t*>(start), [size](std::uint8_t* pages) { ::munmap(pages, size); });
}

SectionBuffer inflate_section(const ElfFile& file, const Section& section) {
  const Packed packed = packing_of(file, section);
  if (limits::expands_too_far(packed.data.size(), packed.size))
    throw file_error(file.path(), "a section expands too far");
  // A kernel module's sections have to be relocated in memory.
  if (packed.size > largest_in_memory && !file.is_relocatable()) {
    if (auto spilled = unpack_to_file(file, packed)) return SectionBuffer(std::move(spilled));
  }
  SectionBuffer buffer(packed.size);
  if (!unpack(packed, buffer.writable())) throw file_error(file.path(), "a compressed section is damaged");
  file.release(section.stored);
  return buffer;
}

}  // namespace proflens
