// tables.h: the look and behaviour that all tables and trees share.
#pragma once

#include <QModelIndex>

#include "drawing/columns.h"
#include "session/session.h"
#include "support/output.h"

class QAbstractItemView;
class QHeaderView;
class QTableView;

namespace proflens::gui {

// Whole rows, with bars behind shares.
void style_rows(QAbstractItemView* view, QHeaderView* header, const char* name);
[[nodiscard]] QTableView* make_table(QAbstractItemModel* model, const char* name);

// Gives the names all the room that the figures leave.
void size_columns(QHeaderView* header, const Columns& columns);

[[nodiscard]] FunctionId function_at(const QModelIndex& index);
void add_function_menu(QAbstractItemView* view, Session& session);
// Whether the current row is being moved by keys, not by a click.
[[nodiscard]] bool is_passing();

void write_csv_header(const QAbstractItemModel& model, Output& out);
void write_csv_row(const QModelIndex& row, Output& out);
void write_csv(const QAbstractItemModel& model, Output& out);

}  // namespace proflens::gui
