// cells.h: what the item models answer for one column of one row of figures.
#pragma once

#include <QVariant>

#include "drawing/columns.h"

namespace proflens::gui {

enum Role {
  // The length of a bar behind the text, from 0 to 1.
  bar_role = Qt::UserRole,
  // The colour of a dot before the text.
  dot_role,
  // The index of the row's function.
  function_role,
  // The cell as a CSV field.
  csv_role,
};

[[nodiscard]] QVariant cell_data(const Presenter& presenter, const Column& column, const Figures& figures, int role);
[[nodiscard]] QVariant header_data(const Columns& columns, int section, Qt::Orientation orientation, int role);

}  // namespace proflens::gui
