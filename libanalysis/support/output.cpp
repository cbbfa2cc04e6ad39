#include "support/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>

#include "support/error.h"
#include "support/file_descriptor.h"

namespace proflens {

class Output::Destination {
 public:
  virtual ~Destination() = default;
  virtual void write(std::string_view text) = 0;
  virtual void commit() {}
};

namespace {

class StringDestination : public Output::Destination {
 public:
  explicit StringDestination(std::string& text) : text_(text) {}
  void write(std::string_view text) override { text_ += text; }

 private:
  std::string& text_;
};

// A pipe, a terminal or a device, which cannot be replaced.
class DirectDestination : public Output::Destination {
 public:
  DirectDestination(int descriptor, std::string name) : file_(descriptor), name_(std::move(name)) {
    if (!file_) throw system_error(name_, "open for writing");
  }
  void write(std::string_view text) override { file_.write_all(as_bytes(text), name_); }

 private:
  FileDescriptor file_;
  std::string name_;
};

class ReplacingDestination : public Output::Destination {
 public:
  ReplacingDestination(std::string name, const struct stat* existing) : name_(std::move(name)) {
    // Through a symbolic link, so that the link survives.
    std::error_code unresolved;
    target_ = std::filesystem::weakly_canonical(std::filesystem::absolute(name_, unresolved), unresolved);
    if (unresolved) throw file_error(name_, "cannot create: " + unresolved.message());
    if (existing && ::access(name_.c_str(), W_OK) != 0) throw system_error(name_, "replace");
    static std::atomic<unsigned> serial;
    draft_ = target_.parent_path() / fmt::format(".proflens-{}-{}.part", ::getpid(), serial++);
    // An unnamed file leaves nothing behind after a kill. Not every file system has them.
    if (::access("/proc/self/fd", X_OK) == 0) {
      file_ = FileDescriptor(::open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
    }
    if (!file_) {
      file_ = FileDescriptor(::open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
      if (!file_) throw system_error(name_, "create");
      draft_exists_ = true;
    }
    if (existing) ::fchmod(file_.get(), existing->st_mode & 0777);
  }
  ~ReplacingDestination() override {
    if (draft_exists_) ::unlink(draft_.c_str());
  }

  void write(std::string_view text) override { file_.write_all(as_bytes(text), name_); }

  void commit() override {
    const std::string unnamed = fmt::format("/proc/self/fd/{}", file_.get());
    if (!draft_exists_ && ::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      throw system_error(name_, "create");
    }
    draft_exists_ = ::rename(draft_.c_str(), target_.c_str()) != 0;
    if (draft_exists_) throw system_error(name_, "replace");
  }

 private:
  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path draft_;
  FileDescriptor file_;
  bool draft_exists_ = false;
};

}  // namespace

Output Output::to_file(const std::string& path) {
  if (path == "-" || path == "/dev/stdout") {
    return Output(std::make_unique<DirectDestination>(::dup(STDOUT_FILENO), "standard output"));
  }
  struct stat status{};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) {
    return Output(std::make_unique<DirectDestination>(::open(path.c_str(), O_WRONLY | O_CLOEXEC), path));
  }
  return Output(std::make_unique<ReplacingDestination>(path, exists ? &status : nullptr));
}

Output Output::to_string(std::string& text) { return Output(std::make_unique<StringDestination>(text)); }

Output::Output(std::unique_ptr<Destination> destination)
    : destination_(std::move(destination)), buffer_(std::make_unique_for_overwrite<char[]>(capacity)) {}
Output::Output(Output&&) noexcept = default;
Output::~Output() = default;

void Output::commit() {
  flush();
  destination_->commit();
}

Output& Output::write_large(std::string_view text) {
  flush();
  destination_->write(text);
  return *this;
}

void Output::print_formatted(fmt::string_view format, fmt::format_args arguments) {
  fmt::memory_buffer text;
  fmt::vformat_to(fmt::appender(text), format, arguments);
  *this << std::string_view(text.data(), text.size());
}

void Output::flush() { destination_->write({buffer_.get(), std::exchange(used_, 0)}); }

}  // namespace proflens
