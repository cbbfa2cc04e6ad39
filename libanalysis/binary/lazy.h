// lazy.h: a value that the first thread to need it makes, while the others wait.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

namespace proflens {

template <class Value>
class Lazy {
 public:
  // If `make` throws, the next call tries again.
  template <class Make>
  const Value& get(Make make) const {
    if (!ready_.load(std::memory_order_acquire)) {
      const std::lock_guard held(lock_);
      if (!value_) value_.emplace(make());
      ready_.store(true, std::memory_order_release);
    }
    return *value_;
  }

  [[nodiscard]] const Value* if_ready() const { return ready_.load(std::memory_order_acquire) ? &*value_ : nullptr; }

 private:
  mutable std::atomic<bool> ready_ = false;
  mutable std::mutex lock_;
  mutable std::optional<Value> value_;
};

}  // namespace proflens
