#include "support/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"
#include "support/shrink_guard.h"

namespace proflens {
namespace {

// A FIFO that took the file's place would block.
constexpr int read_only = O_RDONLY | O_CLOEXEC | O_NONBLOCK;

}  // namespace

std::shared_ptr<const MappedFile> MappedFile::open(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) throw system_error(path, "open");
  if (!S_ISREG(status.st_mode)) throw file_error(path, "not a regular file");
  const FileDescriptor file(::open(path.c_str(), read_only));
  if (!file) throw system_error(path, "open");
  return std::make_shared<const MappedFile>(file, path);
}

MappedFile::MappedFile(const FileDescriptor& file, std::string name) : name_(std::move(name)) {
  struct stat status{};
  if (::fstat(file.get(), &status) != 0) throw system_error(name_, "read");
  identity_ = {status.st_dev, status.st_ino};
  if (status.st_size == 0) return;
  const void* start = ::mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) throw system_error(name_, "map");
  bytes_ = Bytes(static_cast<const std::uint8_t*>(start), status.st_size);
  shrink_guard::watch(bytes_);
}

MappedFile::~MappedFile() {
  if (bytes_.empty()) return;
  shrink_guard::forget(bytes_);
  ::munmap(const_cast<std::uint8_t*>(bytes_.data()), bytes_.size());
}

void MappedFile::release(Bytes part) const {
  if (part.empty()) return;
  const std::size_t into_page = (part.data() - bytes_.data()) % ::getpagesize();
  ::madvise(const_cast<std::uint8_t*>(part.data()) - into_page, part.size() + into_page, MADV_DONTNEED);
}

void MappedFile::require_intact() const {
  if (!bytes_.empty() && shrink_guard::has_shrunk(bytes_, name_, identity_.second))
    throw file_error(name_, "the file shrank while it was read");
}

FileDescriptor MappedFile::reopen() const {
  FileDescriptor file(is_regular_file(name_) ? ::open(name_.c_str(), read_only) : -1);
  struct stat status{};
  const bool is_same = file && ::fstat(file.get(), &status) == 0 && status.st_dev == identity_.first &&
                       status.st_ino == identity_.second;
  return is_same ? std::move(file) : FileDescriptor();
}

bool is_regular_file(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace proflens
