// function_names.h: tells a function's name from the suffixes that Callgrind and our own export put after it.
#pragma once

#include <cstdint>
#include <string_view>

namespace proflens::callgrind {

// What an entry in the file is to the function that it stands for.
enum class Role : std::uint8_t {
  // An activation with no other of the same function above it, as far as the file says.
  outermost,
  reentered,
  // The rest are the proxies of proxies.h.
  cut,
  uncounted,
  resumed,
  root,
};

enum class Suffixes : std::uint8_t {
  // f'2
  recursion,
  // f'2'caller'caller
  recursion_and_callers,
  // f'#1
  namesakes,
  namesakes_and_proxies,
};

struct SplitName {
  std::string_view function;
  Role role = Role::outermost;
};

[[nodiscard]] SplitName split_name(std::string_view name, Suffixes suffixes);

}  // namespace proflens::callgrind
