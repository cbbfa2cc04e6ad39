#include "validate/gmon_data.h"

#include <algorithm>

namespace proflens::gmon {
namespace {

// C libraries give each four bytes of code a bin, and round the size of the table up.
bool has_library_shape(const Histogram& histogram) {
  const std::uint64_t quarter = (histogram.high - histogram.low) / 4;
  return quarter > 0 && histogram.size >= quarter && histogram.size <= quarter + 4;
}

}  // namespace

Address Histogram::start_of(std::uint64_t bin) const {
  const std::uint64_t range = high - low;
  if (!has_library_shape(*this)) {
    __extension__ using Wide = unsigned __int128;
    return low + static_cast<std::uint64_t>(Wide{range} * bin / size);
  }
  // The inverse of profil(), which takes (pc - low) / 2 * scale / 65536. The float is the library's.
  constexpr std::uint64_t one_to_one = 65536;
  const float ratio = static_cast<float>(2 * std::uint64_t{size}) / static_cast<float>(range);
  const auto scale = static_cast<std::uint64_t>(std::min(ratio, 1.0F) * one_to_one);
  return low + 2 * ((bin * one_to_one + scale - 1) / scale);
}

bool Data::is_from_glibc() const {
  return is_gnu && is_timed() && !histograms.empty() && histograms.front().low == histograms.back().low &&
         has_library_shape(histograms.front());
}

std::uint64_t Data::caller_window() const {
  const std::uint64_t window = 2 * pointer_size;
  const Address low = histograms.empty() ? Address() : histograms.front().low;
  const auto is_rounded = [&](const CountedArc& arc) { return ((arc.from - low) & (window - 1)) == 0; };
  // The BSDs round by less, and each in its own way.
  return counts_calls() && (!is_gnu || std::ranges::all_of(arcs, is_rounded)) ? window : 1;
}

bool Data::is_in_range(Address address) const {
  return histograms.empty() || (address >= histograms.front().low && address <= histograms.back().high);
}

void Data::subtract(std::uint64_t load_address) {
  for (Histogram& histogram : histograms) {
    histogram.low.value -= load_address;
    histogram.high.value -= load_address;
  }
  for (CountedArc& arc : arcs) {
    arc.from.value -= load_address;
    arc.self.value -= load_address;
  }
}

}  // namespace proflens::gmon
