#include "support/file_descriptor.h"

#include <unistd.h>

#include <cerrno>

#include "support/error.h"

namespace proflens {

FileDescriptor::~FileDescriptor() {
  if (*this) ::close(descriptor_);
}

std::size_t FileDescriptor::read(std::span<std::uint8_t> into, std::string_view name) const {
  const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_, into.data(), into.size()));
  if (count < 0) throw system_error(name, "read");
  return count;
}

void FileDescriptor::write_all(Bytes bytes, std::string_view name) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size()));
    if (count < 0) throw system_error(name, "write");
    bytes = bytes.subspan(count);
  }
}

}  // namespace proflens
