// tree_model.h: the top-down or bottom-up tree, which grows as its rows are opened.
#pragma once

#include <QAbstractItemModel>

#include "drawing/columns.h"
#include "session/analysis.h"

namespace proflens::gui {

class TreeModel : public QAbstractItemModel {
 public:
  using QAbstractItemModel::QAbstractItemModel;

  // Null clears the model.
  void show_tree(std::shared_ptr<OpenTree> tree);

  [[nodiscard]] OpenTree* open_tree() const { return open_.get(); }
  [[nodiscard]] const Columns& columns() const { return columns_; }
  [[nodiscard]] QModelIndex index_of(FlameNodeId node) const;
  [[nodiscard]] static FlameNodeId node_at(const QModelIndex& index);

  [[nodiscard]] QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
  [[nodiscard]] QModelIndex parent(const QModelIndex& index) const override;
  [[nodiscard]] bool hasChildren(const QModelIndex& parent) const override;
  [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
  [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  std::shared_ptr<OpenTree> open_;
  Columns columns_;
};

}  // namespace proflens::gui
