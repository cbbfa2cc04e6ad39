// load_options.h: where to find binaries, and how much of a profile to read.
#pragma once

#include <string>
#include <vector>

#include "support/progress.h"

namespace proflens {

struct SearchPaths {
  // Executables and libraries to try before any other.
  std::vector<std::string> binaries;
  // A copy of the recording machine's root folder.
  std::string sysroot;
  std::vector<std::string> debug_dirs;
  std::string kallsyms;
};

struct LoadOptions {
  SearchPaths search;

  bool inlines = true;
  // Source files and lines.
  bool lines = true;
  bool demangle = true;
  bool repair = true;
  // Join cut stacks to fuller ones, as a marked guess.
  bool stitch = false;

  // A caller that does not need one of these saves time and memory by clearing it.
  // Each sample's time and CPU; without it, samples are summed as they are read.
  bool keep_timeline = true;
  // Sample::recorded_stack, with which Selection::repaired can be switched off.
  bool keep_recorded_stacks = true;
  // The line of each cost and call. Functions have their files either way.
  bool keep_line_costs = true;
  // Functions and stacks. Without it a reader may give only the events, threads and modules, with no binary.
  bool keep_functions = true;

  // A gmon.out that does not fit its binary is an Error, unless this turns it into a finding.
  bool accept_wrong_binary = false;

  // Threads to use; 0 for all cores. The result never depends on it.
  unsigned jobs = 0;
  Progress* progress = nullptr;

  void report(const char* stage, double done) const {
    if (progress) progress->report(stage, done);
  }
};

}  // namespace proflens
