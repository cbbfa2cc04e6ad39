#include "support/shrink_guard.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <map>
#include <mutex>
#include <utility>

namespace proflens::shrink_guard {
namespace {

struct Mapping {
  std::size_t size;
  bool shrunk = false;
};

// A spin lock, because the signal handler takes it. No holder touches mapped bytes, so the handler never waits for
// its own thread.
class SpinLock {
 public:
  void lock() {
    while (held_.test_and_set(std::memory_order_acquire)) ::sched_yield();
  }
  void unlock() { held_.clear(std::memory_order_release); }

 private:
  std::atomic_flag held_;
};

struct Registry {
  SpinLock lock;
  std::map<const std::uint8_t*, Mapping> mappings;
  struct sigaction previous{};
  std::size_t page_size = ::getpagesize();
};

Registry& registry();

void on_bus_error(int /*signal*/, siginfo_t* info, void* /*context*/) {
  Registry& known = registry();
  const std::lock_guard held(known.lock);
  const auto* fault = static_cast<const std::uint8_t*>(info->si_addr);
  if (auto found = known.mappings.upper_bound(fault); found != known.mappings.begin()) {
    auto& [start, mapping] = *--found;
    const std::size_t page = (fault - start) / known.page_size * known.page_size;
    if (page < mapping.size && ::mmap(const_cast<std::uint8_t*>(start) + page, mapping.size - page, PROT_READ,
                                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) {
      mapping.shrunk = true;
      return;
    }
  }
  // Not ours: the access repeats and meets the earlier handler.
  ::sigaction(SIGBUS, &known.previous, nullptr);
}

Registry& registry() {
  // Never destroyed, since files may be unmapped while the program exits.
  static Registry* const known = [] {
    auto* created = new Registry;
    struct sigaction action{};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO;
    ::sigaction(SIGBUS, &action, &created->previous);
    return created;
  }();
  return *known;
}

}  // namespace

void watch(Bytes mapping) {
  const std::lock_guard held(registry().lock);
  registry().mappings[mapping.data()] = {mapping.size()};
}

void forget(Bytes mapping) {
  const std::lock_guard held(registry().lock);
  registry().mappings.erase(mapping.data());
}

bool has_shrunk(Bytes mapping, const std::string& path, std::uint64_t inode) {
  // What was cut off within the last page reads as zeros, and raises no signal.
  struct stat now{};
  const bool is_shorter = ::stat(path.c_str(), &now) == 0 && std::cmp_less(now.st_size, mapping.size());
  const std::lock_guard held(registry().lock);
  return registry().mappings.at(mapping.data()).shrunk || (is_shorter && now.st_ino == inode);
}

}  // namespace proflens::shrink_guard
