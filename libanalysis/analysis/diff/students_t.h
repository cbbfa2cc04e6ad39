// students_t.h: the two tails of Student's t distribution. It keeps Boost.Math, which is slow to compile, in one file.
#pragma once

namespace proflens {

[[nodiscard]] double chance_beyond(double t, int degrees);
// The t for which chance_beyond() is `chance`.
[[nodiscard]] double critical_value(double chance, int degrees);

}  // namespace proflens
