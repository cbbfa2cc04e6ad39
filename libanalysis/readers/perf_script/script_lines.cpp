#include "readers/perf_script/script_lines.h"

#include <algorithm>
#include <array>

#include "model/profile.h"
#include "readers/words.h"
#include "support/text.h"

namespace proflens::perf_script {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
// An address is padded to 16 columns, after a space.
constexpr std::size_t address_width = 17;
constexpr std::string_view inlined_mark = "(inlined)";

constexpr bool is_hex_digit(char character) { return is_digit(character) || (character >= 'a' && character <= 'f'); }

// "12.345678:"
std::optional<std::uint64_t> parse_time(std::string_view word) {
  const std::size_t point = word.find('.');
  if (!word.ends_with(':') || point == nowhere) return std::nullopt;
  const std::string_view fraction = word.substr(point + 1, word.size() - point - 2);
  const auto seconds = parse_integer<std::uint32_t>(word.substr(0, point));
  auto nanoseconds = parse_integer<std::uint64_t>(fraction);
  if (!seconds || !nanoseconds || fraction.size() > 9) return std::nullopt;
  for (std::size_t digits = fraction.size(); digits < 9; ++digits) *nanoseconds *= 10;
  return *seconds * std::uint64_t{1'000'000'000} + *nanoseconds;
}

// "2024-05-01 12:30:00.123456" is two words. If `word` is the first, this removes the second from `rest`.
bool skip_time_of_day(std::string_view word, std::string_view& rest) {
  if (word.size() != 10 || word[4] != '-' || word[7] != '-') return false;
  if (rest.size() < 9 || rest[3] != ':' || rest[6] != ':') return false;
  take_word(rest);
  return true;
}

// "[003]"
std::optional<std::uint32_t> parse_cpu(std::string_view word) {
  if (!word.starts_with('[') || !word.ends_with(']')) return std::nullopt;
  return parse_integer<std::uint32_t>(word.substr(1, word.size() - 2));
}

// "12" or "12/13"
bool parse_thread(std::string_view word, SampleLine& sample) {
  const std::size_t slash = word.find('/');
  const auto pid = parse_integer<std::int32_t>(word.substr(0, slash));
  const auto tid = parse_integer<std::int32_t>(word.substr(slash + 1));
  if (!pid || !tid) return false;
  if (slash != nowhere) sample.pid = pid;
  sample.tid = tid;
  return true;
}

bool is_numeric_field(std::string_view word) {
  SampleLine ignored;
  return parse_cpu(word) || parse_thread(word, ignored) || parse_integer<std::uint64_t>(word);
}

// The words in front of the time or the event. A name has at most 15 bytes, so they are few.
class LeadingWords {
 public:
  [[nodiscard]] bool is_full() const { return size_ == words_.size(); }
  void add(std::string_view word) { words_[size_++] = word; }
  [[nodiscard]] std::string_view last(std::size_t skip = 0) const {
    return skip < size_ ? words_[size_ - 1 - skip] : "";
  }

  // A name can end in a number too, but only a period is padded to ten columns.
  void take_period(std::string_view line, SampleLine& sample) {
    if (size_ == 0) return;
    const char* const before = size_ > 1 ? last(1).data() + last(1).size() + 1 : line.data();
    if (last().data() + last().size() - before < 10) return;
    sample.period = parse_integer<std::int64_t>(last());
    if (sample.period) --size_;
  }

  // From the right, since a name can hold anything.
  void take_rest(SampleLine& sample) {
    if (size_ > 2 && last().find_first_not_of("KUHGgMESp") == nowhere && is_numeric_field(last(1))) --size_;
    sample.cpu = parse_cpu(last());
    if (sample.cpu) --size_;
    if (parse_thread(last(), sample)) --size_;
    if (size_ > 0) sample.comm = std::string_view(words_[0].begin(), last().end());
  }

 private:
  std::array<std::string_view, 16> words_;
  std::size_t size_ = 0;
};

// [PERIOD] [EVENT:] REST
void parse_after_time(std::string_view text, SampleLine& sample) {
  std::string_view rest = text;
  const std::string_view word = take_word(rest);
  // With no period, an address may come next.
  std::string_view following = rest;
  if (text.size() - rest.size() < address_width || take_word(following).ends_with(':')) {
    sample.period = parse_integer<std::int64_t>(word);
    if (sample.period) text = rest;
  }
  rest = text;
  if (const std::string_view event = take_word(rest); event.ends_with(':') || event.starts_with("PERF_RECORD_")) {
    sample.event = event.substr(0, event.size() - (event.ends_with(':') ? 1 : 0));
    text = rest;
  }
  sample.rest = text;
}

// COMM TID [CPU] [PERIOD] [FRAME]
SampleLine parse_without_time_or_event(std::string_view line) {
  SampleLine sample;
  LeadingWords words;
  for (sample.rest = line; !words.is_full();) {
    std::string_view rest = sample.rest;
    const std::string_view word = take_word(rest);
    if (skip_time_of_day(word, rest)) {
      sample.rest = rest;
      continue;
    }
    const bool is_address = sample.rest.size() < line.size() && sample.rest.size() - rest.size() >= address_width;
    if (word.empty() || is_address || (is_numeric_field(words.last()) && !is_numeric_field(word))) break;
    words.add(word);
    sample.rest = rest;
  }
  words.take_period(line, sample);
  words.take_rest(sample);
  return sample;
}

// Some fields, such as `phys_addr` and `brstacksym`, have no label. Only the module in front shows where they begin.
std::string_view up_to_end_of_module(std::string_view place) {
  if (place.ends_with(')')) return place;
  const std::size_t start = place.rfind(" (");
  if (start == nowhere) return place;
  const std::string_view module = place.substr(start + 2);
  const std::size_t end = module.find(')');
  if (end == nowhere || !(module.starts_with('/') || module.starts_with('[') || module.starts_with("deleted))")))
    return place;
  return place.substr(0, module.find_first_not_of(')', end) + start + 2);
}

}  // namespace

std::string_view without_trailing_fields(std::string_view line) {
  if (line.ends_with(')')) return line;
  // A branch is "0xFROM/0xTO/FLAGS", with or without a module after each address.
  if (const std::size_t slash = line.find("/0x"); slash != nowhere) {
    const std::size_t blank = line.rfind(' ', slash);
    if (blank != nowhere && line.substr(blank).starts_with(" 0x")) line = line.substr(0, blank);
  }
  for (std::size_t colon = line.find(':'); colon != nowhere; colon = line.find(':', colon + 1)) {
    for (const std::string_view label : {" insn", " ilen", " ABI", " \t IPC"}) {
      if (line.substr(0, colon).ends_with(label) && !line.substr(colon).starts_with("::"))
        return line.substr(0, colon - label.size());
    }
  }
  return line;
}

bool SampleLine::has_address() const {
  const std::optional<FrameLine> frame = parse_frame_line(rest);
  return frame && rest.size() - frame->place.size() >= address_width;
}

SampleLine parse_sample_line(std::string_view line) {
  SampleLine sample;
  LeadingWords words;
  std::optional<SampleLine> without_time;
  for (std::string_view rest = line; !words.is_full();) {
    const std::string_view word = take_word(rest);
    if (word.empty()) break;
    if (skip_time_of_day(word, rest)) continue;
    sample.time = parse_time(word);
    if (sample.time) {
      words.take_rest(sample);
      parse_after_time(rest, sample);
      return sample;
    }
    if (!without_time && word.size() > 1 && word.ends_with(':') &&
        (is_numeric_field(words.last()) || trim(rest).empty() || (words.last().empty() && parse_frame_line(rest)))) {
      // Unless a time follows, which would make this a part of the name.
      without_time = {.event = word.substr(0, word.size() - 1), .rest = rest};
      LeadingWords leading = words;
      leading.take_period(line, *without_time);
      leading.take_rest(*without_time);
      if (without_time->tid && !without_time->comm.empty() && contains(rest, "=")) break;
    }
    words.add(word);
  }
  return without_time ? *without_time : parse_without_time_or_event(line);
}

std::optional<FrameLine> parse_frame_line(std::string_view line) {
  const char* at = line.data();
  const char* const end = at + line.size();
  while (at < end && is_blank(*at)) ++at;
  const char* const address = at;
  while (at < end && is_hex_digit(*at)) ++at;
  if (at == address || (at < end && !is_blank(*at))) return std::nullopt;
  return FrameLine{{address, at}, {at, end}};
}

std::optional<FrameLine> find_only_frame(std::string_view rest) {
  // A branch's target follows the arrow.
  rest = rest.substr(0, rest.find(" => "));
  std::optional<FrameLine> found = parse_frame_line(rest);
  // A tracepoint's fields or a data address can come first. An address is told from other numbers by its width.
  const bool may_follow = found || rest.ends_with(')');
  for (std::string_view from = rest; may_follow && !take_word(rest).empty(); from = rest) {
    if (from.size() - rest.size() < address_width) continue;
    if (const auto frame = parse_frame_line(from)) found = frame;
  }
  if (found) found->place = up_to_end_of_module(found->place);
  return found;
}

Place parse_place(std::string_view text) {
  text = trim(text);
  Place place{text};
  // The module is in the last pair of brackets, and can hold more: "(/tmp/a.out (deleted))".
  std::size_t depth = 0;
  for (std::size_t at = text.ends_with(')') ? text.size() : 0; at-- > 0;) {
    depth += text[at] == ')' ? 1 : text[at] == '(' ? -1 : 0;
    if (depth > 0) continue;
    if (at > 0 && text[at - 1] != ' ') break;
    place = {trim(text.substr(0, at)), text.substr(at + 1, text.size() - at - 2), text.substr(at) == inlined_mark};
    break;
  }
  if (const std::size_t offset = place.symbol.rfind("+0x"); offset != nowhere) {
    if (std::ranges::all_of(place.symbol.substr(offset + 3), is_hex_digit))
      place.symbol = place.symbol.substr(0, offset);
  }
  if (place.symbol.empty()) place.symbol = pseudo::unknown;
  if (place.inlined || place.module == pseudo::unknown) place.module = {};
  return place;
}

std::optional<SourceLine> parse_source_line(std::string_view line) {
  if (!line.starts_with("  ") || line.size() < 3 || is_blank(line[2])) return std::nullopt;
  SourceLine source{.inlined = line.ends_with(inlined_mark)};
  line = trim(line.substr(0, line.size() - (source.inlined ? inlined_mark.size() : 0)));
  // "libc.so.6[27249]" stands for a place with no line.
  if (line.ends_with(']') && !contains(line, " ")) return source;
  const std::size_t colon = line.rfind(':');
  const auto number = parse_integer<std::uint32_t>(line.substr(colon + 1));
  if (colon == nowhere || !number) return std::nullopt;
  if (!line.starts_with("??")) source = {line.substr(0, colon), *number, source.inlined};
  return source;
}

}  // namespace proflens::perf_script
