#include "builders/callgrind_oracle.h"

#include <algorithm>
#include <sstream>

namespace proflens::test {

KCachegrindView::KCachegrindView(const std::string& text) {
  std::map<std::string, std::string> names;
  const auto name_in = [&](const std::string& line) {
    const std::size_t open = line.find('('), close = line.find(')');
    std::string& name = names[line.substr(open, close - open)];
    return close + 1 < line.size() ? name = line.substr(close + 2) : name;
  };
  std::map<std::string, Cost> spent;
  std::string caller, callee;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("fn=")) functions[caller = name_in(line)];
    if (line.starts_with("cfn=")) callee = name_in(line);
    if (line.starts_with("calls=")) functions[callee].calls += std::stoull(line.substr(6));
    if (line.empty() || !std::isdigit(line[0])) continue;
    const Cost cost = std::stoll(line.substr(line.find(' ')));
    spent[caller] += cost;
    (callee.empty() ? functions[caller].self : functions[callee].inclusive) += cost;
    if (!callee.empty()) functions[caller].callees.insert(std::exchange(callee, ""));
  }
  for (auto& [name, function] : functions) {
    if (function.calls == 0) function.inclusive = spent[name];
  }
}

bool KCachegrindView::has_cycle() const {
  std::set<std::string> settled;
  for (std::size_t before = SIZE_MAX; std::exchange(before, settled.size()) != settled.size();) {
    for (const auto& [name, function] : functions) {
      if (std::ranges::includes(settled, function.callees)) settled.insert(name);
    }
  }
  return settled.size() < functions.size();
}

}  // namespace proflens::test
