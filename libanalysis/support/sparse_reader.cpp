#include "support/sparse_reader.h"

#include <unistd.h>

namespace proflens {

SparseReader::SparseReader(const MappedFile* file)
    : file_(file), descriptor_(file ? file->reopen() : FileDescriptor()) {}

Bytes SparseReader::read(Bytes part) {
  if (!descriptor_ || part.empty()) return part;
  if (buffer_.size() < part.size()) buffer_.resize(part.size());
  const ssize_t count = ::pread(descriptor_.get(), buffer_.data(), part.size(), part.data() - file_->bytes().data());
  return count == std::ssize(part) ? Bytes(buffer_).first(part.size()) : part;
}

}  // namespace proflens
