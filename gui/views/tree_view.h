// tree_view.h: the top-down or the bottom-up tree.
#pragma once

#include <QModelIndex>

#include "views/view.h"

class QTreeView;

namespace proflens::gui {

class TreeModel;

class TreeView : public View {
 public:
  TreeView(Session& session, Direction direction);

  // The rows that are open, with their depth.
  [[nodiscard]] QString text_format() const override { return "csv"; }
  void write(Output& out) const override;

 private:
  void show_analysis() override;
  void show_place() override;
  bool eventFilter(QObject* watched, QEvent* event) override;

  // Starts the tree further down if `node` would be indented out of sight.
  void go_to(FlameNodeId node);
  void start_at(FlameNodeId root);
  void open_hot_path();
  [[nodiscard]] std::uint32_t levels_in_sight() const;

  Direction direction_;
  TreeModel* model_;
  QTreeView* tree_;
  QLabel* note_;
  QWidget* hidden_levels_;
  QLabel* hidden_count_;
};

}  // namespace proflens::gui
