// session.h: the state that all views share: the analysis, the selection with its history, and the search.
#pragma once

#include <QObject>

#include "session/analysis.h"
#include "session/worker.h"

namespace proflens::gui {

// One step of Back and Forward.
struct Place {
  Filter filter;
  FunctionId function;
  // Of the flame graph.
  Direction direction = Direction::top_down;
  std::vector<FunctionId> zoom;

  bool operator==(const Place&) const = default;
};

// What a search or a finding points at.
struct Highlight {
  FunctionSet functions;
  std::size_t count = 0;
  Change cost;
  // The finding's code; empty for a search.
  std::string finding;
};

class Session : public QObject {
  Q_OBJECT

 public:
  Session();
  ~Session() override;

  // Null until a file is open.
  [[nodiscard]] const AnalysisPointer& analysis() const { return analysis_; }
  [[nodiscard]] const Place& place() const { return history_[position_]; }
  // The latest that was asked for. The analysis may not have caught up.
  [[nodiscard]] const Filter& filter() const { return filter_; }
  // Null if there is none.
  [[nodiscard]] const std::shared_ptr<const Highlight>& highlight() const { return highlight_; }
  // The latest that was asked for, even if it failed.
  [[nodiscard]] const Request& request() const { return request_; }
  // Null unless files are being read.
  [[nodiscard]] const Progress* progress() const { return loader_.is_busy() ? progress_.get() : nullptr; }
  [[nodiscard]] bool is_filtering() const { return analyser_.is_busy(); }

  // What is open stays so until the new files have loaded.
  void open(Request request, const Filter& filter = {});
  // Keeps the filter and the selected function.
  void reopen(Request request);
  void cancel_loading();

  // Of several `passing` selections in a row, as with the arrow keys, only the last stays in the history.
  void select(FunctionId function, bool passing = false);
  void zoom(Direction direction, std::vector<FunctionId> path);
  void set_filter(const Filter& filter);
  void change_selection(const std::function<void(Selection&)>& change);

  [[nodiscard]] bool can_step(int steps) const { return destination_ + steps < history_.size(); }
  // Negative is back.
  void step(int steps);

  void search(const std::string& text);
  void point_at(const Finding& finding);

 signals:
  // Anything above.
  void changed();
  void opened();
  void failed(const QString& message);
  void open_failed(const QString& message);
  void finding_shown();

 private:
  void load(Request request, const Filter& filter, bool keep_function);
  void analyse_then(const Filter& filter, std::function<void(AnalysisPointer)> finish);
  void adopt(AnalysisPointer analysis);
  void push(Place place, bool passing = false);
  void update_highlight();

  AnalysisPointer analysis_;
  Request request_;
  Filter filter_;
  std::vector<Place> history_{Place{}};
  std::size_t position_ = 0;
  // Differs from position_ while the filter of that place is being applied.
  std::size_t destination_ = 0;
  bool is_passing_ = false;

  std::string search_;
  std::optional<Finding> finding_;
  std::shared_ptr<const Highlight> highlight_;

  std::shared_ptr<Progress> progress_;
  Worker loader_;
  Worker analyser_;
  Worker searcher_;
};

}  // namespace proflens::gui
