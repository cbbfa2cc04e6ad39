#include "models/tree_model.h"

#include "models/cells.h"

namespace proflens::gui {

void TreeModel::show_tree(std::shared_ptr<OpenTree> tree) {
  beginResetModel();
  open_ = std::move(tree);
  if (open_) {
    const Presenter& presenter = *open_->analysis->presenter;
    columns_ =
        open_->tree.direction() == Direction::top_down ? top_down_columns(presenter) : bottom_up_columns(presenter);
  }
  endResetModel();
}

QModelIndex TreeModel::index_of(FlameNodeId node) const {
  return node == FlameTree::root ? QModelIndex()
                                 : createIndex(static_cast<int>(open_->tree[node].row), 0, node.index());
}

FlameNodeId TreeModel::node_at(const QModelIndex& index) {
  return index.isValid() ? FlameNodeId(index.internalId()) : FlameTree::root;
}

QModelIndex TreeModel::index(int row, int column, const QModelIndex& parent) const {
  if (!hasIndex(row, column, parent)) return {};
  return createIndex(row, column, open_->tree.child(node_at(parent), row).index());
}

QModelIndex TreeModel::parent(const QModelIndex& index) const {
  return index.isValid() ? index_of(open_->tree[node_at(index)].parent) : QModelIndex();
}

bool TreeModel::hasChildren(const QModelIndex& parent) const {
  if (!parent.isValid()) return rowCount() > 0;
  return parent.column() == 0 && open_->tree[node_at(parent)].extent.height > 0;
}

int TreeModel::rowCount(const QModelIndex& parent) const {
  return open_ && parent.column() <= 0 ? static_cast<int>(open_->tree.child_count(node_at(parent))) : 0;
}

int TreeModel::columnCount(const QModelIndex& /*parent*/) const { return static_cast<int>(columns_.size()); }

QVariant TreeModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  return cell_data(*open_->analysis->presenter, columns_[index.column()], open_->tree[node_at(index)].figures, role);
}

QVariant TreeModel::headerData(int section, Qt::Orientation orientation, int role) const {
  return header_data(columns_, section, orientation, role);
}

}  // namespace proflens::gui
