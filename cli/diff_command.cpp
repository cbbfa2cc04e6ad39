// diff_command.cpp: `proflens diff`.
#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/load_sum.h"
#include "cli/command.h"
#include "cli/runs.h"
#include "support/error.h"
#include "writers/diff_picture.h"
#include "writers/diff_report.h"

namespace proflens::cli {
namespace {

using Top = std::optional<std::size_t>;

struct DiffFormat {
  std::string_view name;
  std::array<std::string_view, 2> extensions;
  void (*write)(const Diff&, Top, Output&);
};

template <void (*Write)(const Diff&, Output&)>
void whole(const Diff& diff, Top /*top*/, Output& out) {
  Write(diff, out);
}

// The first four can be printed.
constexpr std::size_t printed_formats = 4;
constexpr std::array<DiffFormat, 7> formats{{
    {"text", {".txt", ".text"}, write_diff_text},
    {"json", {".json", ".json"}, write_diff_json},
    {"csv", {".csv", ".csv"}, write_diff_csv},
    {"markdown", {".md", ".markdown"}, write_diff_markdown},
    {"svg", {".svg", ".svg"}, whole<write_diff_svg>},
    {"html", {".html", ".htm"}, whole<write_diff_html>},
    {"folded", {".folded", ".collapsed"}, whole<write_diff_folded>},
}};

std::vector<std::string> format_names(std::size_t count) {
  std::vector<std::string> names;
  for (const DiffFormat& format : std::span(formats).first(count)) names.emplace_back(format.name);
  return names;
}

const DiffFormat& format_named(std::string_view name) { return *std::ranges::find(formats, name, &DiffFormat::name); }

class DiffCommand : public Command {
 public:
  void declare(const Arguments& arguments) override {
    arguments.option("FILE", files_, "", "BEFORE and AFTER, with one run a side. An executable counts as --binary");
    const Arguments sides = arguments.group("Sides");
    before_.declare(sides, "before");
    after_.declare(sides, "after");
    arguments.flag("--normalize", compare_.normalize, "Compare shares of each run's total, even of different events");
    arguments.option("--fail-above", fail_above_, "PERCENT",
                     "Exit with 1 if the total is really worse, and by more than this");
    arguments.choice("--format", printed_format_, format_names(printed_formats), "How to print (default: text)");
    arguments.option("--top", top_, "N", "List at most N functions (default: 20 for text and Markdown)");
    arguments.option("-o,--output", output_, "OUT", "Also write a differential flame graph or a report to this file",
                     Arguments::Need::not_empty);
    arguments.choice("--to", written_format_, format_names(formats.size()),
                     "The format of OUT (default: by its extension)");
    options_.declare(arguments);
    arguments.footer(
        "Examples:\n"
        "  proflens diff old.data new.data -o diff.svg\n"
        "  proflens diff --before old-*.data --after new-*.data --fail-above 5");
  }

  int run() override {
    check_usage();
    const DiffFormat* written = output_.empty() ? nullptr : &format_of_output();
    const Diff& diff = compare();
    if (fail_above_) require_something_to_judge(diff);
    if (written) {
      Output out = Output::to_file(output_);
      written->write(diff, top_, out);
      out.commit();
    }
    if (output_ != "-") print([&](Output& out) { format_named(printed_format_).write(diff, top_, out); });
    print_messages([&](Output& out) { write_diff_findings(diff, out); });
    if (!fail_above_ || !is_worse_by_more_than(diff, *fail_above_)) return exit_success;
    fmt::print(stderr, "proflens: the total is worse by {} ({}), and --fail-above allows {}%\n",
               readable_cost(diff.total.difference(), diff), readable_relative(diff.total), *fail_above_);
    return exit_findings;
  }

 private:
  void check_usage() {
    take_binaries(files_, options_.load.search);
    if (files_.size() == 2 && before_.files.empty() && after_.files.empty()) {
      before_.files = {files_.front()};
      after_.files = {files_.back()};
    } else if (!files_.empty() || before_.files.empty() || after_.files.empty()) {
      throw Error("give two profiles, BEFORE and AFTER, or the runs of each side as --before FILE... --after FILE...");
    }
    if (output_.empty() && !written_format_.empty()) throw Error("--to needs -o OUT");
    if (!fail_above_) return;
    if (!std::isfinite(*fail_above_) || *fail_above_ < 0) throw Error("--fail-above must be a percentage of 0 or more");
    if (compare_.normalize) throw Error("--fail-above judges the total, which --normalize makes 100% on both sides");
    compare_.least_change = std::min(compare_.least_change, *fail_above_ / 200);
  }

  [[nodiscard]] const DiffFormat& format_of_output() const {
    if (!written_format_.empty()) return format_named(written_format_);
    if (output_ == "-") return format_named(printed_format_ == "text" ? "folded" : printed_format_);
    for (const DiffFormat& format : formats) {
      if (std::ranges::any_of(format.extensions, [&](std::string_view ending) { return output_.ends_with(ending); }))
        return format;
    }
    throw file_error(output_, "end the name in .svg, .html, .folded, .md, .json, .csv or .txt, or give --to");
  }

  const Diff& compare() {
    std::vector<Run> runs = runs_named(before_.files, before_.added_to(options_));
    const std::size_t runs_before = runs.size();
    std::ranges::move(runs_named(after_.files, after_.added_to(options_)), std::back_inserter(runs));
    profiles_.reserve(runs.size());
    std::array<Runs, 2> sides;
    read_runs(runs, [&](Profile profile) {
      const Run& run = runs[profiles_.size()];
      if (!output_.empty()) refuse_to_overwrite(output_, {&run.path, 1}, run.options.load.search, profile);
      Runs& side = sides[profiles_.size() < runs_before ? 0 : 1];
      side.push_back(&profiles_.emplace_back(std::move(profile)));
    });
    compare_.event = options_.event;
    compare_.jobs = options_.load.jobs;
    return diff_ = compare_profiles(sides[0], sides[1], compare_);
  }

  // A gate that passes because nothing was measured would hide every regression from then on.
  void require_something_to_judge(const Diff& diff) const {
    const bool focused_part_is_gone = !options_.selection.focus.empty() && diff.total.before != 0;
    if (diff.total.after == 0 && !focused_part_is_gone) {
      throw Error(options_.selection.focus.empty()
                      ? "the runs after the change have no cost, so --fail-above has nothing to judge"
                      : "--focus matches no cost on either side, so --fail-above has nothing to judge");
    }
  }

  std::vector<std::string> files_;
  SideOptions before_;
  SideOptions after_;
  ProfileOptions options_;
  DiffOptions compare_;
  std::optional<double> fail_above_;
  Top top_;
  std::string printed_format_ = "text";
  std::string output_;
  std::string written_format_;
  std::vector<Profile> profiles_;
  Diff diff_;
};

}  // namespace

std::unique_ptr<Command> diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace proflens::cli
