// source_model.h: the lines of one source file, with a function's costs beside them.
#pragma once

#include <QAbstractTableModel>

#include "analysis/line_costs.h"
#include "analysis/source_lookup.h"
#include "drawing/presenter.h"

namespace proflens::gui {

struct Listing {
  // Keeps alive what `presenter` refers to.
  std::shared_ptr<const Profile> profile;
  Presenter presenter;
  LineCosts costs;
  // Those with cost, the function's own first.
  std::vector<FileId> files;
  // The one that is listed.
  FileId file;
  std::optional<SourceFile> source;
};

class SourceModel : public QAbstractTableModel {
 public:
  enum ColumnIndex { self_column, inclusive_column, line_column, text_column, calls_column, column_count };

  using QAbstractTableModel::QAbstractTableModel;

  // Without its source, only the lines that have cost are listed. Null clears the model.
  void show_listing(std::shared_ptr<const Listing> listing);

  // Invalid if no line has cost.
  [[nodiscard]] QModelIndex hottest_line() const;
  // The costliest function that the row's line calls, or none.
  [[nodiscard]] FunctionId callee_at(const QModelIndex& index) const;

  [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
  [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  struct Row {
    std::uint32_t line = 0;
    const LineCost* cost = nullptr;
  };

  [[nodiscard]] std::string text_of(const Row& row, int column) const;
  [[nodiscard]] QString tooltip_of(const LineCost& cost) const;

  std::shared_ptr<const Listing> listing_;
  std::vector<Row> rows_;
};

}  // namespace proflens::gui
