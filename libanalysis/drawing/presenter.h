// presenter.h: the words and colours for figures, so that the viewer and the exported pictures agree.
#pragma once

#include <string>

#include "drawing/colour.h"
#include "drawing/figures.h"

namespace proflens {

// What sets a frame apart besides its colour.
enum class Mark : std::uint8_t { none, inlined, repaired, guessed, added, removed };

[[nodiscard]] Mark mark_of(const Figures& figures);
[[nodiscard]] std::string_view name_of(Mark mark);
[[nodiscard]] constexpr bool is_underlined(Mark mark) { return mark == Mark::repaired || mark == Mark::added; }
[[nodiscard]] constexpr bool is_hatched(Mark mark) { return mark == Mark::guessed || mark == Mark::removed; }

inline constexpr std::string_view estimate_note =
    "Estimate: this profile has calls but no stacks, so cost is shared among paths in proportion.";

// All text is printable, but not yet escaped for any markup. The profile or diff must outlive the presenter.
class Presenter {
 public:
  Presenter(const Profile& profile, MetricId metric);
  explicit Presenter(const Diff& diff);

  [[nodiscard]] const Profile& profile() const { return *profile_; }
  [[nodiscard]] const Metric& metric() const { return profile_->metrics[metric_]; }
  // Null for a single profile.
  [[nodiscard]] const Diff* diff() const { return diff_; }
  [[nodiscard]] const Change& total() const { return total_; }
  // The gravest first.
  [[nodiscard]] std::vector<Finding> findings() const;

  // The files' names.
  [[nodiscard]] std::string title() const;
  // The event and its total.
  [[nodiscard]] std::string summary() const;

  [[nodiscard]] std::string name(FunctionId function) const;
  // A shortened name.
  [[nodiscard]] std::string label(FunctionId function) const;
  [[nodiscard]] std::string module_name(FunctionId function) const;

  [[nodiscard]] std::string cost(Cost cost) const;
  [[nodiscard]] std::string share(Cost cost) const { return readable_share(cost, total_.after); }
  // "1.20 s (12.34%)", or "1.00 s → 1.20 s (+20.0%)".
  [[nodiscard]] std::string amount(const Change& change, Presence presence = Presence::both) const;
  // amount() of one of the costs of `figures`, with its verdict if there is one.
  [[nodiscard]] std::string tested_amount(const Change& change, const Figures& figures) const;
  // A few lines on the costs, without the name.
  [[nodiscard]] std::string describe(const Figures& figures) const;

  // By module, or in a comparison by the verdict on the inclusive cost.
  [[nodiscard]] Colour fill(const Figures& figures) const;
  [[nodiscard]] Colour module_colour(ModuleId module) const { return module_colours_[module]; }

 private:
  [[nodiscard]] Colour function_colour(FunctionId function) const;

  const Profile* profile_;
  MetricId metric_;
  const Diff* diff_ = nullptr;
  Change total_;
  IdVector<ModuleId, Colour> module_colours_;
};

}  // namespace proflens
