#include "readers/folded/weight.h"

#include <algorithm>

#include "readers/words.h"
#include "support/text.h"

namespace proflens::folded {
namespace {

constexpr int most_decimals = 9;
constexpr Weight one = 1'000'000'000;
constexpr Weight largest = one * INT64_MAX;

Weight magnitude(Weight weight) { return weight < 0 ? -weight : weight; }

}  // namespace

std::optional<Weight> parse_weight(std::string_view text) {
  if (const auto whole = parse_integer<Cost>(text)) return one * *whole;

  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  std::optional<std::int16_t> exponent = 0;
  if (const std::size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    exponent = parse_integer<std::int16_t>(text.substr(mark + (text.substr(mark + 1).starts_with('+') ? 2 : 1)));
    text = text.substr(0, mark);
  }
  const std::size_t point = std::min(text.find('.'), text.size());
  const std::size_t digits = std::ranges::count_if(text, is_digit);
  if (!exponent || digits == 0 || digits + (point < text.size() ? 1 : 0) != text.size()) return std::nullopt;

  // How many of the digits, padded with zeros, lie before the point once it is moved to billionths.
  std::int64_t wanted = static_cast<std::int64_t>(point) + *exponent + most_decimals;
  Weight weight = 0;
  std::size_t at = 0;
  const auto next_digit = [&] {
    if (at == point) ++at;
    return at < text.size() ? text[at++] - '0' : 0;
  };
  for (; wanted > 0 && (weight != 0 || at < text.size()); --wanted) {
    weight = weight * 10 + next_digit();
    if (weight > largest) fail_cost_overflow();
  }
  if (wanted == 0 && next_digit() >= 5) ++weight;
  return negative ? -weight : weight;
}

void set_weights(std::span<const Weight> weights, Profile& profile) {
  Weight total = 0;
  Weight step = one;
  int& decimals = profile.metrics.front().decimals;
  for (const Weight weight : weights) {
    total += magnitude(weight);
    if (total > largest) fail_cost_overflow();
    for (; weight % step != 0; step /= 10) ++decimals;
  }
  for (; total / step + weights.size() > INT64_MAX && decimals > 0; step *= 10) --decimals;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    const Weight half = weights[row] < 0 ? -step / 2 : step / 2;
    profile.samples[row].weight = static_cast<Cost>((weights[row] + half) / step);
  }
}

}  // namespace proflens::folded
