// random_profile.h: seeded profiles, full of recursion and cycles, as text for draw_stacks and draw_arcs.
#pragma once

#include <random>
#include <string>

namespace proflens::test {

inline std::string random_stacks(std::mt19937& random, unsigned functions, unsigned stacks) {
  std::string text;
  for (; stacks > 0; --stacks) {
    for (unsigned depth = random() % 12; depth > 0; --depth) text += "f" + std::to_string(random() % functions) + ";";
    text += "f" + std::to_string(random() % functions) + " " + std::to_string(1 + random() % 1000) + "\n";
  }
  return text;
}

inline std::string random_arcs(std::mt19937& random, unsigned functions, unsigned arcs, bool with_costs) {
  std::string text;
  for (unsigned function = 0; function < functions; ++function) {
    text += "f" + std::to_string(function) + " " + std::to_string(random() % 3 == 0 ? 0 : random() % 100000) + "\n";
  }
  for (; arcs > 0; --arcs) {
    text += "f" + std::to_string(random() % functions);
    text += ">f" + std::to_string(random() % functions);
    text += " " + std::to_string(random() % 50);
    text += with_costs ? " " + std::to_string(random() % 100000) + "\n" : "\n";
  }
  return text;
}

}  // namespace proflens::test
