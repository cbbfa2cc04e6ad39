#include "support/file_descriptor.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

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

FileDescriptor unnamed_temporary_file(const std::string& input) {
  const char* chosen = std::getenv("TMPDIR");
  // Not /tmp, which is often held in memory.
  const std::string folder = chosen && *chosen ? chosen : "/var/tmp";
  std::string path = folder + "/proflens-XXXXXX";
  FileDescriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (!file) throw system_error(input, "make a temporary copy in " + folder + " (set TMPDIR)");
  ::unlink(path.c_str());
  return file;
}

}  // namespace proflens
