// text_map.h: remembers what was made of each distinct piece of text.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>

namespace proflens {

// It owns its keys, so that a look-up never touches a part of the input that was released.
template <class Value>
class TextMap {
 public:
  template <class Make>
  Value find_or_make(std::string_view text, Make make) {
    const auto found = values_.find(absl::string_view(text.data(), text.size()));
    if (found != values_.end()) return found->second;
    return values_.emplace(std::string(text), make(text)).first->second;
  }

 private:
  absl::flat_hash_map<std::string, Value> values_;
};

}  // namespace proflens
