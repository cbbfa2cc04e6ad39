#include "writers/folded_writer.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "support/escape.h"
#include "support/grouping.h"

namespace proflens {

std::string folded_name(std::string_view name) {
  std::string text = printable(name);
  std::ranges::replace(text, ';', ':');
  return text.empty() ? std::string(pseudo::unknown) : text;
}

void write_folded(const Profile& profile, const WriteOptions& options, Output& out) {
  // A line shows only names, so stacks merge by name, across modules and files.
  using NameId = Id<struct NameTag>;
  using PathId = Id<struct PathTag>;
  IdVector<NameId, std::string> names;
  IdVector<FunctionId, NameId> name_of;
  absl::flat_hash_map<std::string_view, NameId> name_ids;
  for (const Function& function : profile.functions) {
    NameId& id = name_ids[function.name];
    if (!id) id = names.add(folded_name(function.name));
    name_of.add(id);
  }

  PrefixTree<PathId, NameId> paths;
  IdVector<StackId, PathId> path_of;
  path_of.reserve(profile.stacks.size());
  for (const StackId stack : profile.stacks.ids()) {
    const StackId parent = profile.stacks.parent(stack);
    path_of.add(paths.child(parent ? path_of[parent] : PathId(), name_of[profile.function_of(stack)]));
  }
  IdVector<PathId, Cost> weights(paths.size());
  for (const Sample& sample : profile.samples) {
    if (sample.metric == options.metric) weights[path_of[sample.stack]] += sample.weight;
  }

  Grouping<PathId, PathId> children(paths.size() + 1, [&](auto add) {
    for (const PathId path : paths.ids()) add(paths.parent(path) ? paths.parent(path) : PathId(paths.size()), path);
  });
  struct Pending {
    PathId path;
    std::size_t prefix_length;
  };
  std::vector<Pending> pending;
  std::string line = profile.stacks_are_estimated ? std::string(pseudo::estimated) + ';' : "";
  const auto push_children = [&](PathId parent) {
    std::ranges::sort(children[parent], std::greater(),
                      [&](PathId path) { return std::string_view(names[paths.label(path)]); });
    for (const PathId child : children[parent]) pending.push_back({child, line.size()});
  };
  for (push_children(PathId(paths.size())); !pending.empty();) {
    const auto [path, prefix_length] = pending.back();
    pending.pop_back();
    line.resize(prefix_length);
    line += names[paths.label(path)];
    if (weights[path] != 0) out << line << ' ' << plain_cost(weights[path], profile.metrics[options.metric]) << '\n';
    line += ';';
    push_children(path);
  }
}

}  // namespace proflens
