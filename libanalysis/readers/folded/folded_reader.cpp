#include "readers/folded/folded_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/profile_builder.h"
#include "readers/depth_limit.h"
#include "readers/folded/weight.h"
#include "readers/reader_findings.h"
#include "readers/text_blocks.h"
#include "readers/text_map.h"
#include "readers/words.h"
#include "support/text.h"

namespace proflens {
namespace {

using folded::Weight;

// Removes the last word from `line`, and the blanks before it.
std::string_view take_last_word(std::string_view& line) {
  std::size_t start = line.size();
  while (start > 0 && !is_blank(line[start - 1])) --start;
  const std::string_view word = line.substr(start);
  line = trim(line.substr(0, start));
  return word;
}

// Recognising a file must not fail, so one that is too large is left for the parser to refuse.
bool is_weight(std::string_view word) {
  try {
    return folded::parse_weight(word).has_value();
  } catch (const Error&) {
    return true;
  }
}

// The name of a private method in JavaScript starts with '#' too.
bool is_comment(std::string_view line) {
  if (!line.starts_with('#')) return false;
  return line.starts_with("# ") || (!contains(line, ";") && !is_weight(take_last_word(line)));
}

class FoldedParser {
 public:
  FoldedParser(Profile& profile, const TextBlocks& text) : profile_(profile), builder_(profile), text_(text) {}

  void run() {
    text_.for_each_line([&](std::string_view line) {
      if (!add_line(line))
        throw text_.error_at(std::to_address(line.begin()), "a line must be FRAME;FRAME;... and then a number");
    });
    if (!add_line(text_.unended_line())) profile_.findings.push_back(unfinished_file("its last line has no count"));
    folded::set_weights(weights_, profile_);
    if (has_second_column_ && weights_.size() > 1) report_second_column();
  }

 private:
  struct Level {
    // Where the frame ends in the text of its stack.
    std::size_t end;
    StackId stack;
  };

  bool add_line(std::string_view line) {
    line = trim(line);
    if (line.empty() || is_comment(line)) return true;
    const std::optional<Weight> weight = folded::parse_weight(take_last_word(line));
    if (!weight) return false;
    if (has_second_column_) {
      std::string_view rest = line;
      has_second_column_ = parse_integer<Cost>(take_last_word(rest)) && !rest.empty();
    }
    const StackId stack = stack_of(line);
    if (!row_of_.contains(stack)) row_of_.resize(profile_.stacks.size(), no_row);
    if (row_of_[stack] == no_row) {
      row_of_[stack] = weights_.size();
      weights_.push_back(0);
      profile_.samples.push_back({.stack = stack, .metric = MetricId(0)});
    }
    if (__builtin_add_overflow(weights_[row_of_[stack]], *weight, &weights_[row_of_[stack]])) fail_cost_overflow();
    return true;
  }

  StackId stack_of(std::string_view frames) {
    // Most files are sorted, so a line shares most of its frames with the one before.
    const auto unshared = std::ranges::partition_point(levels_, [&](const Level& level) {
      return level.end < frames.size() && frames[level.end] == ';' &&
             frames.starts_with(previous_.substr(0, level.end));
    });
    levels_.erase(unshared, levels_.end());
    previous_ = frames;

    StackId stack = levels_.empty() ? StackId() : levels_.back().stack;
    for (std::size_t start = levels_.empty() ? 0 : levels_.back().end + 1; start < frames.size();) {
      const std::size_t end = std::min(frames.find(';', start), frames.size());
      const std::string_view name = frames.substr(start, end - start);
      if (start == 0 && name == pseudo::estimated) {
        profile_.stacks_are_estimated = true;
      } else if (!name.empty()) {
        stack = child(stack, name);
      }
      levels_.push_back({end, stack});
      require_depth_within_limit(levels_.size());
      start = end + 1;
    }
    return stack ? stack : child({}, pseudo::unknown);
  }

  StackId child(StackId parent, std::string_view name) {
    const auto add = [&](std::string_view added) { return builder_.location(builder_.function(added)); };
    return profile_.stacks.child(parent, Frame(locations_.find_or_make(name, add)));
  }

  void report_second_column() {
    profile_.findings.push_back(
        {.code = "two-counts",
         .severity = Severity::warning,
         .share = 1,
         .message = "Every line ends in two numbers, as in a differential file. Only the second was read as a cost.",
         .fix = "Compare the two original files with `proflens diff`."});
  }

  static constexpr std::uint32_t no_row = UINT32_MAX;

  Profile& profile_;
  ProfileBuilder builder_;
  const TextBlocks& text_;
  TextMap<LocationId> locations_;
  std::string_view previous_;
  std::vector<Level> levels_;
  IdVector<StackId, std::uint32_t> row_of_;
  std::vector<Weight> weights_;
  bool has_second_column_ = true;
};

}  // namespace

bool looks_like_folded(Bytes head) {
  for (std::string_view rest = as_text(head); !rest.empty();) {
    std::string_view line = trim(TextBlocks::take_line(rest));
    if (line.empty() || is_comment(line)) continue;
    if (contains(line, std::string_view("\0", 1))) return false;
    // A deep stack can be longer than the head.
    constexpr std::size_t long_line = 32 << 10;
    if (rest.empty() && line.size() > long_line) return contains(line, ";");
    const std::string_view weight = take_last_word(line);
    const bool is_number =
        weight.find_first_not_of("0123456789.eE+-") == std::string_view::npos && std::ranges::any_of(weight, is_digit);
    // Samples with no stack can come first, but a column of numbers is no profile.
    if (!is_number || !line.empty()) return is_number;
  }
  return false;
}

Profile read_folded(Input& input, const LoadOptions& options) {
  Profile profile;
  profile.metrics.add({.name = "samples"});
  FoldedParser(profile, TextBlocks(input, options)).run();
  return profile;
}

}  // namespace proflens
