#include "model/cost.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "support/error.h"

namespace proflens {
namespace {

std::string grouped(std::string number) {
  const std::size_t first = number.starts_with('-') ? 1 : 0;
  for (std::size_t at = std::min(number.find('.'), number.size()); at > first + 3;) number.insert(at -= 3, 1, ',');
  return number;
}

// Integer formatting, which is several times faster than floating point in a table of 300,000 rows.
std::string with_two_decimals(double value, std::string_view suffix) {
  if (std::abs(value) > 1e15) return fmt::format("{:.3g}{}", value, suffix);
  const long long hundredths = std::llround(std::abs(value) * 100);
  std::string text = value < 0 ? "-" : "";
  text += fmt::format_int(hundredths / 100).c_str();
  text += {'.', static_cast<char>('0' + hundredths / 10 % 10), static_cast<char>('0' + hundredths % 10)};
  return text += suffix;
}

}  // namespace

void fail_cost_overflow() { throw Error("the costs add up to more than 64 bits can hold"); }

std::string plain_cost(Cost cost, const Metric& metric) {
  std::string text = fmt::format_int(cost).str();
  if (metric.decimals == 0) return text;
  const std::size_t sign = cost < 0 ? 1 : 0;
  const std::size_t decimals = metric.decimals;
  if (text.size() - sign <= decimals) text.insert(sign, decimals + 1 + sign - text.size(), '0');
  text.insert(text.size() - decimals, 1, '.');
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string readable_cost(Cost cost, const Metric& metric) {
  static constexpr std::array<std::string_view, 4> time_units{" ns", " us", " ms", " s"};
  static constexpr std::array<std::string_view, 4> byte_units{" B", " kB", " MB", " GB"};
  const auto* units = metric.unit == "ns" ? &time_units : metric.unit == "bytes" ? &byte_units : nullptr;
  if (!units || cost == 0) return grouped(plain_cost(cost, metric));
  double value = static_cast<double>(cost) / (metric.decimals ? std::pow(10.0, metric.decimals) : 1.0);
  std::size_t unit = 0;
  for (; unit + 1 < units->size() && std::abs(value) >= 999.995; ++unit) value /= 1000;
  return unit == 0 ? plain_cost(cost, metric).append(units->front()) : with_two_decimals(value, (*units)[unit]);
}

std::string readable_count(std::uint64_t count) { return grouped(fmt::format_int(count).str()); }

std::string readable_share(Cost cost, Cost total) {
  return total == 0 ? "-" : with_two_decimals(100.0 * static_cast<double>(cost) / static_cast<double>(total), "%");
}

}  // namespace proflens
