#include "readers/load_profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "model/invariants.h"
#include "readers/callgrind/callgrind_reader.h"
#include "readers/folded/folded_reader.h"
#include "readers/gmon/gmon_reader.h"
#include "readers/gperftools/gperftools_reader.h"
#include "readers/oprofile/oprofile_reader.h"
#include "readers/perf/perf_reader.h"
#include "readers/perf_script/perf_script_reader.h"
#include "readers/pprof/pprof_reader.h"
#include "readers/snapshot/snapshot_reader.h"
#include "readers/text_blocks.h"
#include "support/error.h"
#include "support/text.h"

namespace proflens {
namespace {

struct InputFormat {
  std::string_view name;
  bool (*recognise)(Bytes head);
  Profile (*read)(Input&, const LoadOptions&);
};

// Formats with a magic number come first, and the loosest last.
constexpr std::array<InputFormat, 9> input_formats{{
    {"perf.data", looks_like_perf, read_perf},
    {"snapshot", looks_like_snapshot, read_snapshot},
    {"gperftools", looks_like_gperftools, read_gperftools},
    {"gmon.out", looks_like_gmon, read_gmon},
    {"OProfile XML", looks_like_oprofile, read_oprofile},
    {"callgrind", looks_like_callgrind, read_callgrind},
    {"pprof", looks_like_pprof, read_pprof},
    {"perf script", looks_like_perf_script, read_perf_script},
    {"folded", looks_like_folded, read_folded},
}};

constexpr std::string_view needs_normal_exit =
    "A program writes its gmon.out or gperftools profile only at a normal exit, by exit() or a return from main. "
    "After _exit(), a fatal signal or a kill, or while it still runs, there is none";

[[noreturn]] void fail_unrecognised(const Input& input) {
  input.require_intact();
  if (input.head().empty())
    throw error_at_offset(input.name(), 0, fmt::format("the file is empty. {}", needs_normal_exit));
  if (as_text(input.head()).starts_with("\177ELF")) {
    throw error_at_offset(input.name(), 0, "this is a program or library, not a profile. Name its profile too");
  }
  require_line_feeds(as_text(input.head()), input.name());
  std::vector<std::string_view> names;
  std::ranges::transform(input_formats, std::back_inserter(names), &InputFormat::name);
  throw error_at_offset(input.name(), 0, fmt::format("not a profile in a known format ({})", fmt::join(names, ", ")));
}

}  // namespace

Profile load_profile(const std::string& path, const LoadOptions& options) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(path, ignored);
  if (status.type() == std::filesystem::file_type::not_found && contains(base_name(path), "gmon")) {
    throw file_error(path, fmt::format("no such file. {}", needs_normal_exit));
  }
  // `perf record --threads` writes a folder.
  const bool is_perf_folder = std::filesystem::is_directory(status) && is_regular_file(path + "/data");
  return load_profile(Input::open(is_perf_folder ? path + "/data" : path), options);
}

Profile load_profile(Input input, const LoadOptions& options) {
  const auto* format =
      std::ranges::find_if(input_formats, [&](const InputFormat& known) { return known.recognise(input.head()); });
  if (format == input_formats.end()) fail_unrecognised(input);

  Profile profile;
  try {
    profile = format->read(input, options);
  } catch (const Error& error) {
    input.require_intact();
    if (std::string_view(error.what()).starts_with(input.name() + ": ")) throw;
    throw file_error(input.name(), error.what());
  }
  input.require_intact();
  if (profile.description.format.empty()) profile.description.format = format->name;
  profile.description.source = input.name();
  // Every view has an event to show, even of a file with no data.
  if (profile.metrics.empty()) profile.metrics.add({.name = "samples"});
  check_and_total(profile);
  return profile;
}

}  // namespace proflens
