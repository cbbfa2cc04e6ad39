// script_lines.h: takes apart the lines that `perf script` prints, whichever fields were asked for.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace proflens::perf_script {

// Removes what `-F +insn`, `+insnlen`, `+iregs`, `+uregs`, `+ipc` and `+brstack` print at the end of a sample. After a
// call chain, that is the whole line.
[[nodiscard]] std::string_view without_trailing_fields(std::string_view line);

// COMM PID/TID [CPU] MISC TIME_OF_DAY TIME: PERIOD EVENT: REST
struct SampleLine {
  std::string_view comm;
  std::optional<std::int32_t> pid;
  std::optional<std::int32_t> tid;
  std::optional<std::uint32_t> cpu;
  // In nanoseconds.
  std::optional<std::uint64_t> time;
  std::optional<std::int64_t> period;
  std::string_view event;
  // A tracepoint's fields, or the one frame of a sample with no call chain.
  std::string_view rest;

  // Without either, any text could pass for a sample.
  [[nodiscard]] bool is_certain() const { return time || !event.empty(); }
  // Whether `rest` begins with an address in its column, which marks a sample just as well.
  [[nodiscard]] bool has_address() const;
};

[[nodiscard]] SampleLine parse_sample_line(std::string_view line);

// ADDRESS SYMBOL+OFFSET (MODULE)
struct FrameLine {
  std::string_view address;
  // All that follows the address.
  std::string_view place;
};

// Empty unless the first word is hexadecimal.
[[nodiscard]] std::optional<FrameLine> parse_frame_line(std::string_view line);
// The frame at the end of SampleLine::rest, if there is one.
[[nodiscard]] std::optional<FrameLine> find_only_frame(std::string_view rest);

struct Place {
  std::string_view symbol;
  // Empty if unknown. perf names no module for an inlined function.
  std::string_view module;
  bool inlined = false;
};

[[nodiscard]] Place parse_place(std::string_view place);

// The line that `-F +srcline` prints under a frame.
struct SourceLine {
  // Empty if unknown.
  std::string_view file;
  std::uint32_t line = 0;
  bool inlined = false;
};

[[nodiscard]] std::optional<SourceLine> parse_source_line(std::string_view line);

}  // namespace proflens::perf_script
