// library_bench.cpp: times the library's calls on each profile named, as a table of median milliseconds.
#include <algorithm>
#include <chrono>
#include <functional>
#include <thread>

#include "analysis/call_tree.h"
#include "analysis/cycles.h"
#include "analysis/selection.h"
#include "readers/load_profile.h"
#include "support/text.h"
#include "writers/callgrind_writer.h"

namespace {

using namespace proflens;
using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

double median_of(const std::function<double()>& measure) {
  std::vector<double> times(5);
  std::ranges::generate(times, measure);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

template <class Call>
double time_of(Call call) {
  return median_of([&] {
    const Clock::time_point start = Clock::now();
    static_cast<void>(call());
    return milliseconds_since(start);
  });
}

// Validation is the stage between two of the reader's reports of progress.
double validation_time(const std::string& path) {
  return median_of([&] {
    Progress progress;
    std::atomic<bool> done = false;
    double spent = 0;
    std::jthread watcher([&] {
      for (Clock::time_point last = Clock::now(); !done; last = Clock::now()) {
        std::this_thread::sleep_for(std::chrono::microseconds(200));
        if (std::string_view(progress.stage()) == "Checking stacks") spent += milliseconds_since(last);
      }
    });
    static_cast<void>(
        load_profile(path, {.keep_timeline = false, .keep_recorded_stacks = false, .progress = &progress}));
    done = true;
    watcher.join();
    return spent;
  });
}

void time_calls(const std::string& path) {
  const Profile profile = load_profile(path);
  const MetricId metric = find_metric(profile, {});
  const CallGraph graph = build_call_graph(profile, metric);
  fmt::print("| {} | {:.0f} | {:.0f} | {:.1f} | {:.1f} | {:.1f} | {:.1f} | {:.1f} | {:.1f} |\n", base_name(path),
             time_of([&] { return load_profile(path); }), validation_time(path),
             time_of([&] { return function_costs(profile, metric); }),
             time_of([&] { return build_call_graph(profile, metric); }),
             time_of([&] { return build_call_tree(profile, metric); }),
             time_of([&] { return find_cycles(profile, metric, graph); }),
             time_of([&] { return select(profile, {.focus = "e"}); }), time_of([&] {
               Output out = Output::to_file("/dev/null");
               write_callgrind(profile, {}, out);
             }));
}

}  // namespace

int main(int argc, char** argv) try {
  std::puts(
      "| ms | load_profile | of that, validation | function_costs | build_call_graph | build_call_tree | find_cycles | "
      "select | write_callgrind |");
  std::for_each(argv + 1, argv + argc, time_calls);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
