#include "views/tree_view.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QPushButton>
#include <QTreeView>

#include "models/text.h"
#include "models/tree_model.h"
#include "views/tables.h"

namespace proflens::gui {
namespace {

FlameNodeId ancestor(const FlameTree& tree, FlameNodeId node, std::uint32_t levels) {
  for (; levels > 0 && node != FlameTree::root; --levels) node = tree[node].parent;
  return node;
}

}  // namespace

TreeView::TreeView(Session& session, Direction direction)
    : View(session),
      direction_(direction),
      model_(new TreeModel(this)),
      tree_(new QTreeView),
      note_(plain_label({}, "note")),
      hidden_levels_(new QWidget),
      hidden_count_(plain_label({}, "quiet")) {
  auto* bar = new QHBoxLayout(hidden_levels_);
  bar->setContentsMargins(8, 4, 8, 4);
  auto* up = new QPushButton("Show callers above");
  auto* top = new QPushButton("Show from the top");
  if (direction == Direction::bottom_up) up->setText("Show callees above");
  bar->addWidget(up);
  bar->addWidget(top);
  bar->addWidget(hidden_count_, 1);
  rows()->addWidget(note_);
  rows()->addWidget(hidden_levels_);
  rows()->addWidget(tree_);
  hidden_levels_->hide();

  tree_->setModel(model_);
  style_rows(tree_, tree_->header(), direction == Direction::top_down ? "top-down" : "bottom-up");
  tree_->setUniformRowHeights(true);
  tree_->setIndentation(14);
  tree_->installEventFilter(this);
  setFocusProxy(tree_);
  add_function_menu(tree_, session);

  connect(top, &QPushButton::clicked, this, [this] { start_at(FlameTree::root); });
  connect(up, &QPushButton::clicked, this, [this] { go_to(TreeModel::node_at(tree_->rootIndex())); });
  connect(tree_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [&session](const QItemSelection& rows) {
            if (!rows.isEmpty()) session.select(function_at(rows.front().topLeft()), is_passing());
          });
  connect(tree_, &QTreeView::expanded, this, [this](const QModelIndex& index) {
    const FlameTree& tree = model_->open_tree()->tree;
    const FlameNodeId node = TreeModel::node_at(index);
    if (tree[node].extent.depth > tree[TreeModel::node_at(tree_->rootIndex())].extent.depth + levels_in_sight()) {
      // Not while the tree is still busy with the click.
      QMetaObject::invokeMethod(
          this,
          [this, kept = QPersistentModelIndex(index)] {
            if (kept.isValid()) go_to(TreeModel::node_at(kept));
          },
          Qt::QueuedConnection);
    }
  });
}

std::uint32_t TreeView::levels_in_sight() const {
  return std::max(8, (tree_->columnWidth(0) - 260) / tree_->indentation());
}

void TreeView::show_analysis() {
  // The old tree's ids may mean nothing to the session now.
  model_->show_tree(nullptr);
  hidden_levels_->hide();
  set_note(note_, analysis()->paths->estimated() ? qt(estimate_note) : "");
  worker().run([this, analysis = analysis(), direction = direction_] {
    return [this, tree = std::make_shared<OpenTree>(analysis, direction)] {
      model_->show_tree(tree);
      size_columns(tree_->header(), model_->columns());
      show_place();
    };
  });
}

void TreeView::show_place() {
  const FunctionId function = session().place().function;
  OpenTree* open = model_->open_tree();
  if (!open || open->analysis != session().analysis() || !function || function_at(tree_->currentIndex()) == function)
    return;
  const std::vector<FunctionId> path =
      direction_ == Direction::top_down ? analysis()->paths->heaviest_path_to(function) : std::vector{function};
  const FlameNodeId node = open->tree.follow(path);
  if (open->tree[node].figures.function == function) {
    go_to(node);
  } else {
    tree_->setCurrentIndex({});
  }
}

void TreeView::start_at(FlameNodeId root) {
  tree_->collapseAll();
  tree_->setRootIndex(model_->index_of(root));
  const OpenTree& open = *model_->open_tree();
  hidden_levels_->setVisible(root != FlameTree::root);
  hidden_count_->setText(QString("Under %1, %2 levels down")
                             .arg(qt(open.analysis->presenter->label(open.tree[root].figures.function)),
                                  qt(readable_count(open.tree[root].extent.depth))));
}

void TreeView::go_to(FlameNodeId node) {
  const FlameTree& tree = model_->open_tree()->tree;
  const std::uint32_t levels = levels_in_sight();
  FlameNodeId root = TreeModel::node_at(tree_->rootIndex());
  const std::uint32_t below_root = tree[node].extent.depth - tree[root].extent.depth;
  if (node == root || below_root > levels || ancestor(tree, node, below_root) != root) {
    start_at(root = tree[node].extent.depth <= levels ? FlameTree::root : ancestor(tree, node, levels * 2 / 3));
  }
  for (FlameNodeId above = node; above != root; above = tree[above].parent) tree_->expand(model_->index_of(above));
  tree_->setCurrentIndex(model_->index_of(node));
  tree_->scrollTo(model_->index_of(node));
}

// Follows the costliest child for as long as it has most of its parent's cost.
void TreeView::open_hot_path() {
  FlameTree& tree = model_->open_tree()->tree;
  FlameNodeId node = TreeModel::node_at(tree_->currentIndex());
  while (tree.child_count(node) > 0 && 2 * tree[tree.child(node, 0)].extent.width > tree[node].extent.width) {
    node = tree.child(node, 0);
  }
  if (node != FlameTree::root) go_to(node);
}

bool TreeView::eventFilter(QObject* /*watched*/, QEvent* event) {
  // Qt's own use of this key opens every row below, which may be millions.
  if (event->type() != QEvent::KeyPress || static_cast<QKeyEvent*>(event)->key() != Qt::Key_Asterisk) return false;
  if (model_->open_tree()) open_hot_path();
  return true;
}

void TreeView::write(Output& out) const {
  out << "Depth,";
  write_csv_header(*model_, out);
  for (QModelIndex row = model_->index(0, 0, tree_->rootIndex()); row.isValid(); row = tree_->indexBelow(row)) {
    out << model_->open_tree()->tree[TreeModel::node_at(row)].extent.depth << ',';
    write_csv_row(row, out);
  }
}

}  // namespace proflens::gui
