// theme.h: the light and dark palettes, the style sheet and the icons.
#pragma once

#include <QIcon>

namespace proflens::gui {

// "light", "dark" or, for the one that is nearer to the desktop's palette, "system".
void apply_theme(const QString& name);

enum class Symbol { open, back, forward, search, close, logo };

// Drawn when needed, so it is sharp at any scale and follows the palette.
[[nodiscard]] QIcon icon_of(Symbol symbol);

}  // namespace proflens::gui
