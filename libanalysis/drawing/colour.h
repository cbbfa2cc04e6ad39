// colour.h: the colours that the viewer and the exported pictures share.
#pragma once

#include <cstdint>
#include <string>

namespace proflens {

struct Colour {
  // 0xRRGGBB
  std::uint32_t rgb = 0;

  // `part` of the way to `other`.
  [[nodiscard]] constexpr Colour towards(Colour other, double part) const {
    Colour mixed;
    for (const int shift : {16, 8, 0}) {
      const auto from = static_cast<int>(rgb >> shift & 0xff);
      const auto to = static_cast<int>(other.rgb >> shift & 0xff);
      mixed.rgb |= static_cast<std::uint32_t>(from + static_cast<int>((to - from) * part)) << shift;
    }
    return mixed;
  }
  // "#rrggbb"
  [[nodiscard]] std::string hex() const {
    std::string text = "#";
    for (int shift = 20; shift >= 0; shift -= 4) text += "0123456789abcdef"[rgb >> shift & 15];
    return text;
  }

  bool operator==(const Colour&) const = default;
};

// Every fill is light enough for `ink` to be read on it.
namespace colours {
inline constexpr Colour white{0xffffff};
inline constexpr Colour ink{0x1c1e21};
inline constexpr Colour neutral{0xd6d9dd};
// Orange against blue stays apart under each common kind of colour blindness.
inline constexpr Colour worse{0xf07f2e};
inline constexpr Colour better{0x529fe0};
inline constexpr Colour line{0x858b94};
}  // namespace colours

}  // namespace proflens
