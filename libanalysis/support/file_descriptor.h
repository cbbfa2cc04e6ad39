// file_descriptor.h: an owned POSIX file descriptor.
#pragma once

#include <string>
#include <utility>

#include "support/bytes.h"

namespace proflens {

class FileDescriptor {
 public:
  explicit FileDescriptor(int descriptor = -1) : descriptor_(descriptor) {}
  FileDescriptor(FileDescriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~FileDescriptor();

  [[nodiscard]] int get() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }

  // `name` is for the error message. read() returns 0 only at the end.
  std::size_t read(std::span<std::uint8_t> into, std::string_view name) const;
  void write_all(Bytes bytes, std::string_view name) const;

 private:
  int descriptor_;
};

// In $TMPDIR or /var/tmp. An Error names `input`, whose copy it is for.
[[nodiscard]] FileDescriptor unnamed_temporary_file(const std::string& input);

}  // namespace proflens
