// sparse_reader.h: copies small, scattered parts out of a mapped file.
#pragma once

#include <vector>

#include "support/mapped_file.h"

namespace proflens {

// To touch one byte of a mapping makes the kernel map, and later unmap, the 64 kB around it. A read is far cheaper.
class SparseReader {
 public:
  // Null for bytes that are in memory.
  explicit SparseReader(const MappedFile* file);

  // The same bytes as `part`, valid until the next call.
  Bytes read(Bytes part);

 private:
  const MappedFile* file_;
  FileDescriptor descriptor_;
  std::vector<std::uint8_t> buffer_;
};

}  // namespace proflens
