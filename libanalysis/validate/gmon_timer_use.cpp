#include "validate/gmon_timer_use.h"

#include <algorithm>

#include "support/text.h"
#include "symbolize/demangle.h"

namespace proflens::gmon {
namespace {

// As on Linux, for every architecture that has a decoder.
constexpr char sigprof = 27;
constexpr char itimer_prof = 2;

// The instructions that make a small constant the first or second argument of a call.
std::vector<std::string> loads_of(char value, int argument, const ElfFile& image) {
  const auto word = [](std::uint32_t bits, std::endian order) {
    std::string bytes;
    for (int at = 0; at < 4; ++at) bytes += static_cast<char>(bits >> 8 * (order == std::endian::little ? at : 3 - at));
    return bytes;
  };
  const std::string immediate = word(value, std::endian::little);
  switch (image.architecture()) {
    case Architecture::x86_64:  // mov to edi or esi
      return {(argument == 0 ? "\xbf" : "\xbe") + immediate};
    case Architecture::x86:  // push, or mov to the stack
      return {{'\x6a', value}, (argument == 0 ? "\xc7\x04\x24" : "\xc7\x44\x24\x04") + immediate};
    case Architecture::aarch64:  // movz
      return {word(0x52800000 | value << 5 | argument, std::endian::little)};
    case Architecture::arm:  // Thumb's movs, and mov
      return {{value, static_cast<char>(0x20 | argument)},
              word(0xe3a00000 | argument << 12 | value, std::endian::little)};
    case Architecture::powerpc:
    case Architecture::powerpc64:  // li
      return {word(0x38000000 | (3 + argument) << 21 | value, image.byte_order())};
    default:
      return {};
  }
}

// The first known function that is called, or jumped to, soon after `start`.
std::string_view next_callee(const Program& program, Address start, Address limit) {
  constexpr std::uint64_t reach = 128;
  for (const Transfer& transfer : transfers_in(*program.binary(), start, std::min(limit, start + reach))) {
    if (transfer.action == Transfer::Action::leave) continue;
    if (const std::string_view name = program.target_of(transfer).name; !name.empty()) return name;
  }
  return {};
}

std::optional<TimerUse> find_call(const Program& program, Interference kind, char value, int argument,
                                  const std::vector<std::string_view>& callees) {
  const Section* const text = program.image().section(".text");
  if (!text || callees.empty()) return std::nullopt;
  const std::string_view code = as_text(text->stored);
  for (const std::string& load : loads_of(value, argument, program.image())) {
    for (std::size_t at = code.find(load); at != std::string_view::npos; at = code.find(load, at + 1)) {
      if (at % program.code_alignment() != 0) continue;
      const Symbol* const function = program.symbols().find(text->address + at);
      // A static program holds the profiler's own calls.
      if (function && (function->name() == "profil" || function->name() == "__profil")) continue;
      const Address limit = function ? function->end : text->address + text->size;
      const std::string_view callee = next_callee(program, text->address + at + load.size(), limit);
      if (std::ranges::count(callees, callee) > 0)
        return TimerUse{kind, function ? demangle(function->name()) : "", callee};
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string_view> signal_setters_in(const Program& program) {
  return program.used_among(
      {"sigaction", "signal", "sigset", "bsd_signal", "sysv_signal", "__sysv_signal", "sigignore"});
}

std::optional<TimerUse> find_timer_use(const Program& program) {
  if (!program.can_decode()) return std::nullopt;
  using enum Interference;
  std::optional<TimerUse> use = find_call(program, takes_signal, sigprof, 0, signal_setters_in(program));
  if (!use) use = find_call(program, resets_timer, itimer_prof, 0, program.used_among({"setitimer", "__setitimer64"}));
  if (!use) use = find_call(program, blocks_signal, sigprof, 1, program.used_among({"sigaddset"}));
  return use;
}

}  // namespace proflens::gmon
