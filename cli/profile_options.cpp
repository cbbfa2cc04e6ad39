#include "cli/profile_options.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "analysis/load_sum.h"
#include "support/error.h"

namespace proflens::cli {
namespace {

TimeRange parse_time_range(const std::string& text) {
  const auto fail = [&] { return Error("'" + text + "' is not FROM,TO in seconds, such as 1.5,3"); };
  const auto nanoseconds = [&](std::size_t first, std::size_t last, std::uint64_t if_absent) {
    if (first == last) return if_absent;
    double seconds = -1;
    const bool whole = std::from_chars(&text[first], &text[last], seconds).ptr == &text[last];
    if (!whole || std::isnan(seconds) || seconds < 0) throw fail();
    return static_cast<std::uint64_t>(std::round(std::min(seconds, 1e10) * 1e9));
  };
  const std::size_t comma = text.find(',');
  if (comma == std::string::npos) throw fail();
  const TimeRange range{nanoseconds(0, comma, 0), nanoseconds(comma + 1, text.size(), UINT64_MAX)};
  if (range.from > range.to) throw fail();
  return range;
}

void require_exists(const std::string& path) {
  if (!path.empty() && ::access(path.c_str(), R_OK) != 0) throw system_error(path, "open");
}

}  // namespace

void ProfileOptions::declare(const Arguments& arguments) {
  const Arguments select = arguments.group("Select");
  select.option("--event", event, "NAME", "The event to show; `proflens info` lists them");
  select.option("--pid", selection.pids, "N,...", "Only these processes");
  select.option("--tid", selection.tids, "N,...", "Only these threads");
  select.option("--comm", selection.comms, "NAME", "Only threads of this name; may be repeated");
  select.option("--cpu", selection.cpus, "N,...", "Only samples on these CPUs");
  select.custom(
      "--time", [this](const std::string& text) { selection.time = parse_time_range(text); }, "FROM,TO",
      "Only this span, in seconds since the start; either end may be empty");
  select.option("--focus", selection.focus, "REGEX", "Only stacks with a matching function");
  select.option("--hide", selection.hide, "REGEX", "Give the cost of matching functions to their callers");

  const Arguments find = arguments.group("Find binaries");
  find.option("--binary", load.search.binaries, "PATH", "A profiled program or library; may be repeated");
  find.option("--sysroot", load.search.sysroot, "DIR", "A copy of the recording machine's root folder");
  find.option("--debug-dir", load.search.debug_dirs, "DIR",
              "A folder of debug files, or a build-id cache; may be repeated");
  find.option("--kallsyms", load.search.kallsyms, "FILE", "A copy of the recording machine's /proc/kallsyms");

  const Arguments detail = arguments.group("Detail");
  detail.flag("--no-inline", load.inlines, "Count inlined code in the function that holds it", false);
  detail.flag("--no-lines", load.lines, "Skip source files and lines", false);
  detail.flag("--no-demangle", load.demangle, "Keep C++ and Rust names mangled", false);
  detail.flag("--no-repair", load.repair, "Show stacks as they were recorded", false);
  detail.flag("--stitch", load.stitch, "Join cut stacks to fuller ones, as a marked guess");
  detail.option("-j,--jobs", load.jobs, "N", "Threads to use (default: all cores)");
}

LoadOptions ProfileOptions::load_options() const {
  std::ranges::for_each(load.search.binaries, require_exists);
  std::ranges::for_each(load.search.debug_dirs, require_exists);
  require_exists(load.search.sysroot);
  require_exists(load.search.kallsyms);
  LoadOptions options = load;
  options.keep_timeline = load.keep_timeline || selection.needs_timeline();
  options.keep_functions = load.keep_functions || !selection.focus.empty();
  return options;
}

Selection ProfileOptions::selection_for(const Profile& profile) const {
  Selection chosen = selection;
  chosen.repaired = load.repair;
  if (!chosen.time || profile.samples.empty()) return chosen;
  // A range that would miss the whole recording is taken to be in the times that `perf script` prints.
  const std::uint64_t duration = std::ranges::max(profile.samples, {}, &Sample::time).time;
  TimeRange& range = *chosen.time;
  if (range.from > duration && range.to >= profile.clock_origin) {
    range = {range.from - std::min(range.from, profile.clock_origin), range.to - profile.clock_origin};
  }
  return chosen;
}

Profile ProfileOptions::read(std::span<const std::string> paths) const {
  Profile profile = load_sum(paths, load_options());
  const Selection chosen = selection_for(profile);
  return select(std::move(profile), chosen);
}

void SideOptions::declare(const Arguments& arguments, const std::string& side) {
  arguments.list("--" + side, files, "FILE...", "The runs " + side + " the change");
  arguments.option("--" + side + "-binary", binaries, "PATH", "--binary for those runs only");
  arguments.option("--" + side + "-sysroot", sysroot, "DIR", "--sysroot for those runs only");
}

ProfileOptions SideOptions::added_to(ProfileOptions shared) const {
  SearchPaths& search = shared.load.search;
  search.binaries.insert(search.binaries.begin(), binaries.begin(), binaries.end());
  if (!sysroot.empty()) search.sysroot = sysroot;
  return shared;
}

}  // namespace proflens::cli
