#include "cli/heap.h"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <new>

namespace proflens::cli {
namespace {

constexpr std::size_t huge_page = 2 << 20;
constexpr std::size_t large_block = 128 << 10;

// Also covers the padding after the block, where the heap goes on: once touched, it could not become a huge page.
void advise_huge_pages(void* block, std::size_t size) {
  const std::size_t into_page = reinterpret_cast<std::uintptr_t>(block) % 4096;
  ::madvise(static_cast<char*>(block) - into_page, size + 8 * huge_page, MADV_HUGEPAGE);
}

}  // namespace

void prefer_huge_pages() {
#ifdef __GLIBC__
  // Blocks then come from a few large areas, and are used again instead of being returned.
  ::mallopt(M_MMAP_THRESHOLD, 8 * huge_page);
  ::mallopt(M_TOP_PAD, 8 * huge_page);
  ::mallopt(M_TRIM_THRESHOLD, 32 * huge_page);
#endif
}

}  // namespace proflens::cli

void* operator new(std::size_t size) {
  void* block = std::malloc(size);
  if (!block) throw std::bad_alloc();
  if (size >= proflens::cli::large_block) proflens::cli::advise_huge_pages(block, size);
  return block;
}

void* operator new(std::size_t size, const std::nothrow_t& /*unused*/) noexcept { return std::malloc(size); }
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }
