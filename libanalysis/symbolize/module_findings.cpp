#include "symbolize/module_findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/escape.h"
#include "support/grouping.h"
#include "support/text.h"

namespace proflens {
namespace {

Finding about_jit(const Module& module) {
  return {.code = "missing-jit-map",
          .message = fmt::format("Code that was generated at run time has no names, because {} {}.", module.path,
                                 module.status == BinaryStatus::found ? "does not list it" : "was not found"),
          .fix =
              "Have the runtime write a perf map (node --perf-basic-prof, python -X perf, java "
              "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, DOTNET_PerfMapEnabled=1), and keep that file in "
              "/tmp or beside the profile."};
}

Finding about_hidden_kernel(const Module& module) {
  return {.code = "hidden-kernel-symbols",
          .message = fmt::format("Functions in {} have no names, because {}.", module.path,
                                 module.found_at.empty() ? "the recording does not say where the kernel was loaded"
                                                         : module.found_at + " hides their addresses"),
          .fix =
              "Before the machine restarts, run `sudo cat /proc/kallsyms > kallsyms` on it and pass --kallsyms "
              "kallsyms. Or run `sudo sysctl kernel.kptr_restrict=0` and record again."};
}

Finding about_absent_file(const Module& module, ModuleKind kind) {
  const std::string build = module.build_id.empty() ? "" : fmt::format(" (build-id {})", module.build_id);
  Finding finding;
  if (module.status == BinaryStatus::mismatched) {
    finding.code = "wrong-binary";
    finding.message =
        fmt::format("{} is not the {} that was recorded{}, so it was not used and its functions have no names.",
                    module.found_at, module.found_at == module.path ? "build" : module.path, build);
  } else {
    finding.code = "missing-binary";
    finding.message = fmt::format("{}{} was not found, so its functions have no names.", module.path, build);
  }
  if (kind == ModuleKind::user && module.path.starts_with('[')) {
    finding.fix = "Run `perf archive` on the recording machine, and unpack its result beside the profile.";
  } else if (kind == ModuleKind::user) {
    finding.fix = fmt::format(
        "Pass the recorded build with --binary {}, or a copy of the recording machine's files with --sysroot DIR. Or "
        "run `perf archive` on that machine, and unpack its result beside the profile.",
        shell_word(fmt::format("DIR/{}", base_name(module.path))));
  } else {
    finding.fix = fmt::format(
        "Run `sudo cat /proc/kallsyms > kallsyms` on the recording machine and pass --kallsyms kallsyms, or pass the "
        "recorded {} with --binary.",
        kind == ModuleKind::kernel ? "vmlinux" : ".ko file");
  }
  return finding;
}

Finding about_stripped(const Module& module) {
  return {.code = "missing-symbols",
          .message = fmt::format("{} is stripped, so only the functions that it exports have names.", module.path),
          .fix = module.build_id.empty()
                     ? "Pass the same build, before it was stripped, with --binary."
                     : fmt::format("Install its debug package, pass the folder of its debug file with --debug-dir, or "
                                   "fetch that with `debuginfod-find debuginfo {}`.",
                                   shell_word(module.build_id))};
}

std::optional<Finding> finding_about(const Module& module, const ModuleCode& code) {
  if (code.kind == ModuleKind::jit) return about_jit(module);
  if (module.status == BinaryStatus::missing || module.status == BinaryStatus::mismatched) {
    return about_absent_file(module, code.kind);
  }
  if (module.status != BinaryStatus::stripped) return std::nullopt;
  return code.kind == ModuleKind::user ? about_stripped(module) : about_hidden_kernel(module);
}

// For each stack, the set of troubled modules that it has an unnamed frame in. Few sets occur, so they are interned.
class TroubleSets {
 public:
  using SetId = Id<struct SetTag>;

  TroubleSets(const Profile& profile, const IdVector<LocationId, ModuleId>& trouble)
      : of_stack_(profile.stacks.size()) {
    for (const StackId stack : profile.stacks.ids()) {
      const StackId parent = profile.stacks.parent(stack);
      const SetId inherited = parent ? of_stack_[parent] : SetId();
      const ModuleId module = trouble[profile.stacks.label(stack).location()];
      of_stack_[stack] = module ? with(inherited, module) : inherited;
    }
  }

  [[nodiscard]] SetId of(StackId stack) const { return of_stack_[stack]; }
  // A set is a path in this tree.
  [[nodiscard]] const PrefixTree<SetId, ModuleId>& tree() const { return sets_; }

 private:
  SetId with(SetId set, ModuleId module) {
    for (SetId member = set; member; member = sets_.parent(member)) {
      if (sets_.label(member) == module) return set;
    }
    return sets_.child(set, module);
  }

  IdVector<StackId, SetId> of_stack_;
  PrefixTree<SetId, ModuleId> sets_;
};

void add_for_metric(Profile& profile, MetricId metric, std::span<const Sample* const> samples, const TroubleSets& sets,
                    const IdVector<ModuleId, std::optional<Finding>>& findings) {
  IdVector<TroubleSets::SetId, double> set_costs(sets.tree().size());
  double total = 0;
  for (const Sample* sample : samples) {
    const double weight = std::abs(static_cast<double>(sample->weight));
    total += weight;
    if (const auto set = sets.of(sample->stack)) set_costs[set] += weight;
  }
  IdVector<ModuleId, double> costs(profile.modules.size());
  for (const auto set : sets.tree().ids().reversed()) {
    costs[sets.tree().label(set)] += set_costs[set];
    if (const auto parent = sets.tree().parent(set)) set_costs[parent] += set_costs[set];
  }
  for (const ModuleId module : profile.modules.ids()) {
    if (costs[module] == 0) continue;
    Finding finding = *findings[module];
    finding.share = share_of(costs[module], total);
    finding.severity = finding.code == "missing-symbols" ? Severity::note : severity_by_share(finding.share);
    finding.modules = {profile.modules[module].path};
    finding.metric = metric;
    profile.findings.push_back(std::move(finding));
  }
}

}  // namespace

void add_module_findings(Profile& profile, const IdVector<ModuleId, ModuleCode>& code) {
  IdVector<ModuleId, std::optional<Finding>> findings(profile.modules.size());
  IdVector<LocationId, ModuleId> trouble(profile.locations.size());
  bool any = false;
  for (const LocationId location : profile.locations.ids()) {
    const Function& function = profile.functions[profile.locations[location].function];
    if (!function.module || function.name != pseudo::unknown) continue;
    std::optional<Finding>& finding = findings[function.module];
    if (!finding) finding = finding_about(profile.modules[function.module], code[function.module]);
    if (finding) trouble[location] = function.module;
    any = any || finding;
  }
  if (!any) return;
  const TroubleSets sets(profile, trouble);
  const Grouping<MetricId, const Sample*> samples(profile.metrics.size(), [&](auto add) {
    for (const Sample& sample : profile.samples) add(sample.metric, &sample);
  });
  for (const MetricId metric : profile.metrics.ids()) {
    if (!samples[metric].empty()) add_for_metric(profile, metric, samples[metric], sets, findings);
  }
}

}  // namespace proflens
