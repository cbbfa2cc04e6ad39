// source_view.h: the selected function's source, with the cost of each line.
#pragma once

#include "analysis/source_lookup.h"
#include "views/view.h"

class QComboBox;
class QTableView;

namespace proflens::gui {

class SourceModel;
struct Listing;

class SourceView : public View {
 public:
  // Folders that the user located earlier are searched too.
  SourceView(Session& session, SourcePaths paths);

  [[nodiscard]] QString text_format() const override { return "csv"; }
  void write(Output& out) const override;

 private:
  void show_analysis() override;
  void show_place() override;
  // Searches it first, now and in later runs.
  void add_folder(const QString& folder);
  // The first file is the function's own.
  void list_file(int file_index);
  void show_listing(const std::shared_ptr<const Listing>& listing, const QString& remark);

  SourcePaths paths_;
  FunctionId function_;
  SourceModel* model_;
  QTableView* table_;
  QComboBox* files_;
  QLabel* note_;
};

}  // namespace proflens::gui
