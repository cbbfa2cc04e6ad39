#include "session/analysis.h"

#include <algorithm>

#include "analysis/load_sum.h"
#include "cli/profile_options.h"
#include "readers/load_profile.h"
#include "support/error.h"
#include "support/parallel.h"

namespace proflens::gui {
namespace {

constexpr std::size_t timeline_buckets = 600;
constexpr std::size_t timeline_threads = 200;

// --time may be on perf's own clock.
Selection on_own_clock(const Selection& selection, const Profile& profile) {
  return cli::ProfileOptions{{.repair = selection.repaired}, selection}.selection_for(profile);
}

Profiles filtered(const Profiles& profiles, const Selection& selection) {
  if (selection == Selection{}) return profiles;
  Profiles result;
  for (const auto& profile : profiles)
    result.push_back(std::make_shared<const Profile>(select(*profile, on_own_clock(selection, *profile))));
  return result;
}

Runs runs_of(const Profiles& profiles) {
  Runs runs;
  for (const auto& profile : profiles) runs.push_back(profile.get());
  return runs;
}

void analyse_diff(Analysis& analysis, unsigned jobs) {
  const Runs before = runs_of(analysis.before);
  const Runs after = runs_of(analysis.after);
  const Diff& diff = analysis.diff.emplace(compare_profiles(
      before, after, {.event = analysis.filter.event, .normalize = analysis.filter.normalize, .jobs = jobs}));
  analysis.metric = diff.after.metrics.front();
  analysis.presenter.emplace(diff);
  analysis.paths.emplace(diff);
  analysis.calls.emplace(diff, compare_call_graphs(before, after, diff));
}

void analyse_profile(Analysis& analysis, unsigned jobs) {
  const Profile& profile = *analysis.after.front();
  const MetricId metric = analysis.metric = find_metric(analysis.unfiltered(), analysis.filter.event);
  analysis.presenter.emplace(profile, metric);
  parallel_for(2, jobs, [&](std::size_t task) {
    if (task == 0) {
      analysis.paths.emplace(build_call_tree(profile, metric));
      return;
    }
    analysis.calls.emplace(profile, metric);
    analysis.threads = threads_by_cost(analysis.unfiltered(), metric);
    analysis.timeline = build_timeline(analysis.unfiltered(), metric, timeline_buckets, timeline_threads);
  });
}

}  // namespace

OpenTree::OpenTree(AnalysisPointer source, Direction direction, const std::vector<FunctionId>& zoom)
    : analysis(std::move(source)), tree(*analysis->paths, direction) {
  const FlameNode& node = tree[tree.follow(zoom)];
  const double width = node.extent.width;
  std::ignore = tree.lay_out({node.start, node.start + width, width / 1000, 0, node.extent.depth + 64});
}

void add_files(Request& request, std::vector<std::string> files) {
  SearchPaths named;
  take_binaries(files, named);
  for (SearchPaths* search : {&request.before.search, &request.after.search})
    search->binaries.insert(search->binaries.end(), named.binaries.begin(), named.binaries.end());
  if (files.size() > 2) throw Error("name one profile, or two to compare. Sets of runs take --before and --after");
  if (files.size() == 2) request.before.files = {files.front()};
  request.after.files = {files.empty() ? "gmon.out" : files.back()};
}

std::shared_ptr<const Document> load_document(const Request& request, Progress* progress) {
  auto document = std::make_shared<Document>(Document{request});
  const auto load = [&](const Request::Side& side, Profiles& profiles) {
    LoadOptions options = request.options;
    options.search = side.search;
    options.progress = progress;
    options.keep_timeline = options.keep_timeline || !request.is_diff();
    // The findings view is where the right binary can be located.
    options.accept_wrong_binary = true;
    for (const std::string& file : side.files) {
      options.report("Opening", -1);
      profiles.push_back(std::make_shared<const Profile>(load_profile(file, options)));
      document->has_repairs |= std::ranges::any_of(
          profiles.back()->samples, [](const Sample& sample) { return static_cast<bool>(sample.recorded_stack); });
    }
    options.report("Adding up", -1);
  };
  load(request.before, document->before);
  load(request.after, document->after);
  return document;
}

AnalysisPointer analyse(std::shared_ptr<const Document> document, const Filter& filter) {
  auto analysis = std::make_shared<Analysis>();
  analysis->filter = filter;
  if (document->before.empty()) analysis->filter.selection = on_own_clock(filter.selection, *document->after.front());
  analysis->before = filtered(document->before, filter.selection);
  analysis->after = filtered(document->after, filter.selection);
  analysis->document = std::move(document);
  const Request& request = analysis->document->request;
  (request.is_diff() ? analyse_diff : analyse_profile)(*analysis, request.options.jobs);
  analysis->legend = analysis->paths->legend(*analysis->presenter);
  analysis->findings = analysis->presenter->findings();
  return analysis;
}

FunctionId carry_over(FunctionId function, const Analysis* from, const Analysis& to) {
  const std::vector<FunctionId>& ranking = to.calls->ranking();
  if (ranking.empty()) return {};
  const Profile& later = to.presenter->profile();
  const auto named =
      std::ranges::find_if(ranking, [&](FunctionId id) { return !pseudo::is_pseudo(later.functions[id].name); });
  const FunctionId hottest = named == ranking.end() ? ranking.front() : *named;
  if (!function || !from) return hottest;
  const Profile& earlier = from->presenter->profile();
  const Function& wanted = earlier.functions[function];
  const auto same = std::ranges::find_if(ranking, [&](FunctionId id) {
    const Function& other = later.functions[id];
    return other.name == wanted.name && later.module_path(other.module) == earlier.module_path(wanted.module) &&
           later.file_name(other.file) == earlier.file_name(wanted.file);
  });
  return same == ranking.end() ? hottest : *same;
}

}  // namespace proflens::gui
