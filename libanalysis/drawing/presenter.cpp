#include "drawing/presenter.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "support/escape.h"
#include "support/short_name.h"
#include "support/text.h"

namespace proflens {
namespace {

constexpr Colour program_colour{0xf7b267};
constexpr Colour kernel_colour{0xf29c9c};
constexpr std::array<Colour, 8> library_colours{
    {{0x8fc1ea}, {0x9fd49a}, {0xc5aee8}, {0xecd974}, {0x82d2c9}, {0xeeaed2}, {0xc9b79c}, {0xa9b4f0}}};
constexpr std::size_t longest_label = 200;
constexpr std::size_t longest_name = 4000;

// Modules with the most functions choose first: unlike cost, that order stays the same under any filter.
IdVector<ModuleId, Colour> colour_modules(const Profile& profile) {
  IdVector<ModuleId, std::size_t> functions(profile.modules.size());
  for (const Function& function : profile.functions) {
    if (function.module) ++functions[function.module];
  }
  std::vector<ModuleId> order;
  for (const ModuleId module : profile.modules.ids()) order.push_back(module);
  std::ranges::stable_sort(order, std::greater(), [&](ModuleId module) {
    return std::pair(profile.modules[module].is_main, functions[module]);
  });
  IdVector<ModuleId, Colour> result(order.size());
  std::size_t used = 0;
  for (const ModuleId module : order) {
    if (is_kernel_code(profile.modules[module].path)) {
      result[module] = kernel_colour;
    } else {
      result[module] = used == 0 ? program_colour : library_colours[(used - 1) % library_colours.size()];
      ++used;
    }
  }
  return result;
}

Colour change_colour(const Figures& figures) {
  const Change& change = figures.inclusive;
  if (!figures.tested || change.verdict == Verdict::noise) return colours::neutral;
  const double difference = std::abs(static_cast<double>(change.after) - static_cast<double>(change.before));
  const double strength = std::min(1.0, 2 * difference / std::max(1.0, size_of(change)));
  return (change.verdict == Verdict::worse ? colours::worse : colours::better)
      .towards(colours::white, 0.55 * (1 - strength));
}

std::string title_of(const DiffSide& side) {
  const std::string first = side.sources.empty() ? "" : printable(base_name(side.sources.front()));
  return side.sources.size() > 1 ? fmt::format("{} and {} more", first, side.sources.size() - 1) : first;
}

}  // namespace

Mark mark_of(const Figures& figures) {
  if (figures.presence != Presence::both) return figures.presence == Presence::added ? Mark::added : Mark::removed;
  if (figures.origin >= Origin::repaired) return figures.origin == Origin::guessed ? Mark::guessed : Mark::repaired;
  return figures.inlined ? Mark::inlined : Mark::none;
}

std::string_view name_of(Mark mark) {
  constexpr std::array<std::string_view, 6> names{"", "inlined", "repaired", "guessed", "new", "removed"};
  return names[static_cast<std::size_t>(mark)];
}

Presenter::Presenter(const Profile& profile, MetricId metric)
    : profile_(&profile),
      metric_(metric),
      total_{.after = profile.metrics[metric].total},
      module_colours_(colour_modules(profile)) {}

Presenter::Presenter(const Diff& diff) : Presenter(diff.profile, MetricId(0)) {
  diff_ = &diff;
  total_ = diff.total;
}

std::vector<Finding> Presenter::findings() const { return diff_ ? diff_->findings : findings_for(*profile_, metric_); }

std::string Presenter::title() const {
  return diff_ ? title_of(diff_->before) + " → " + title_of(diff_->after)
               : printable(base_name(profile_->description.source));
}

std::string Presenter::summary() const {
  const std::string event = printable(metric().name);
  if (diff_) return fmt::format("{}: {}, {}", event, amount(total_), name_of(total_.verdict));
  const std::string samples = metric().samples ? fmt::format(" in {} samples", readable_count(*metric().samples)) : "";
  return fmt::format("{}: {}{}", event, cost(total_.after), samples);
}

std::string Presenter::name(FunctionId function) const {
  return function ? cut_to(printable(profile_->functions[function].name), longest_name) : "all";
}

std::string Presenter::label(FunctionId function) const {
  return function ? cut_to(printable(short_name(profile_->functions[function].name)), longest_label) : "all";
}

std::string Presenter::module_name(FunctionId function) const {
  return function ? printable(base_name(profile_->module_path(profile_->functions[function].module))) : "";
}

std::string Presenter::cost(Cost cost) const {
  return diff_ ? readable_cost(cost, *diff_) : readable_cost(cost, metric());
}

std::string Presenter::amount(const Change& change, Presence presence) const {
  if (!diff_)
    return total_.after == 0 ? cost(change.after) : fmt::format("{} ({})", cost(change.after), share(change.after));
  if (change.before == 0 && change.after == 0) return cost(0);
  return fmt::format("{} → {} ({})", cost(change.before), cost(change.after), readable_relative(change, presence));
}

std::string Presenter::tested_amount(const Change& change, const Figures& figures) const {
  std::string text = amount(change, figures.presence);
  if (!diff_ || size_of(change) == 0) return text;
  return fmt::format("{}, {}", text, figures.tested ? name_of(change.verdict) : "not tested");
}

std::string Presenter::describe(const Figures& figures) const {
  std::string text = (figures.has_self ? "Inclusive: " : "Cost: ") + tested_amount(figures.inclusive, figures);
  if (figures.has_self) text += "\nSelf: " + tested_amount(figures.self, figures);
  if (figures.calls.before != 0 || figures.calls.after != 0) {
    text +=
        "\nCalls: " + (diff_ ? readable_count(figures.calls.before) + " → " : "") + readable_count(figures.calls.after);
  }
  if (figures.inlined) text += "\nInlined into its caller";
  if (figures.origin == Origin::repaired)
    text += "\nRepaired: not recorded in some samples, but proven from the binary";
  if (figures.origin == Origin::guessed) text += "\nGuessed in some samples, from other stacks";
  return text;
}

Colour Presenter::function_colour(FunctionId function) const {
  if (!function) return colours::neutral;
  const Function& entry = profile_->functions[function];
  if (!entry.module && entry.name.starts_with('[')) return colours::neutral;
  // A shade for each name sets neighbours apart, and is the same in every run.
  std::uint32_t hash = 0;
  for (const char character : std::string_view(entry.name).substr(0, 64))
    hash = hash * 31 + static_cast<unsigned char>(character);
  const double shade = (hash * 0x9e3779b1U >> 30) / 3.0;
  return entry.module ? module_colours_[entry.module].towards(colours::white, 0.18 * shade)
                      : program_colour.towards(Colour{0xf5d97a}, shade);
}

Colour Presenter::fill(const Figures& figures) const {
  if (diff_) return change_colour(figures);
  return function_colour(figures.function).towards(colours::white, figures.inlined ? 0.45 : 0);
}

}  // namespace proflens
