// profile_options.h: the options of every command that reads a profile.
#pragma once

#include <span>

#include "analysis/selection.h"
#include "cli/arguments.h"
#include "model/load_options.h"

namespace proflens::cli {

struct ProfileOptions {
  // The keep_ options start cleared: a command sets those that it needs.
  LoadOptions load{.keep_timeline = false, .keep_recorded_stacks = false, .keep_line_costs = false};
  // Its `time` is as typed: see selection_for().
  Selection selection;
  std::string event;

  void declare(const Arguments& arguments);

  // `load`, with what the selection needs. Throws an Error if a path that was given is not there.
  [[nodiscard]] LoadOptions load_options() const;
  // `selection`, with times on perf's own clock made relative to the start.
  [[nodiscard]] Selection selection_for(const Profile& profile) const;
  // The sum of the files, narrowed to the selection. It still has every event.
  [[nodiscard]] Profile read(std::span<const std::string> paths) const;
};

// One side of a comparison.
struct SideOptions {
  std::vector<std::string> files;
  std::vector<std::string> binaries;
  std::string sysroot;

  // `side` is "before" or "after".
  void declare(const Arguments& arguments, const std::string& side);
  // The options of both sides, with this one's own places to search.
  [[nodiscard]] ProfileOptions added_to(ProfileOptions shared) const;
};

}  // namespace proflens::cli
