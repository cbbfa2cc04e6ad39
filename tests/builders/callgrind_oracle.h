// callgrind_oracle.h: reads our callgrind export by KCachegrind's rules, with none of our reader.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/cost.h"

namespace proflens::test {

struct KCachegrindView {
  struct Function {
    Cost self = 0;
    // The sum of the calls into it or, if there are none, its self cost and calls out.
    Cost inclusive = 0;
    std::uint64_t calls = 0;
    std::set<std::string> callees;
  };

  // By name, for the first event.
  std::map<std::string, Function> functions;

  explicit KCachegrindView(const std::string& text);
  [[nodiscard]] bool has_cycle() const;
};

}  // namespace proflens::test
