#include "session/session.h"

#include <algorithm>

#include "drawing/highlight.h"

namespace proflens::gui {
namespace {

// A cancelled load may be stuck in a read, and must not hold up the next.
constexpr int loader_threads = 4;

}  // namespace

Session::Session()
    : loader_(
          [this](const QString& message) {
            emit changed();
            emit open_failed(message);
          },
          loader_threads),
      analyser_([this](const QString& message) {
        filter_ = place().filter;
        destination_ = position_;
        emit changed();
        emit failed(message);
      }),
      searcher_([this](const QString& message) { emit failed(message); }) {}

Session::~Session() {
  if (progress_) progress_->cancel();
}

void Session::open(Request request, const Filter& filter) { load(std::move(request), filter, false); }

void Session::reopen(Request request) {
  const bool same_files = analysis_ && analysis_->document->request.after.files == request.after.files;
  load(std::move(request), same_files ? filter_ : Filter{}, same_files);
}

void Session::load(Request request, const Filter& filter, bool keep_function) {
  if (progress_) progress_->cancel();
  progress_ = std::make_shared<Progress>();
  request_ = std::move(request);
  loader_.run([this, request = request_, filter, keep_function, progress = progress_] {
    return [this, keep_function, analysis = analyse(load_document(request, progress.get()), filter)] {
      analyser_.drop();
      history_ = {
          {analysis->filter, carry_over(keep_function ? place().function : FunctionId(), analysis_.get(), *analysis)}};
      position_ = destination_ = 0;
      is_passing_ = false;
      finding_.reset();
      adopt(analysis);
      emit opened();
      emit changed();
    };
  });
  emit changed();
}

void Session::cancel_loading() {
  if (progress_) progress_->cancel();
  loader_.drop();
  emit changed();
}

void Session::adopt(AnalysisPointer analysis) {
  analysis_ = std::move(analysis);
  filter_ = analysis_->filter;
  highlight_.reset();
  update_highlight();
}

void Session::analyse_then(const Filter& filter, std::function<void(AnalysisPointer)> finish) {
  filter_ = filter;
  if (filter == analysis_->filter) {
    analyser_.drop();
    finish(analysis_);
  } else {
    analyser_.run([document = analysis_->document, filter, finish = std::move(finish)] {
      return [finish, analysis = analyse(document, filter)] { finish(analysis); };
    });
  }
  emit changed();
}

void Session::push(Place place, bool passing) {
  if (destination_ != position_) {
    analyser_.drop();
    filter_ = analysis_->filter;
    destination_ = position_;
  }
  if (place != this->place()) {
    history_.resize(position_ + (passing && is_passing_ ? 0 : 1));
    history_.push_back(std::move(place));
    position_ = destination_ = history_.size() - 1;
    is_passing_ = passing;
  }
  emit changed();
}

void Session::select(FunctionId function, bool passing) {
  // Views echo the selection that they were told to show, which must not end a step that is under way.
  if (!function || function == place().function) return;
  Place next = place();
  next.function = function;
  push(std::move(next), passing);
}

void Session::zoom(Direction direction, std::vector<FunctionId> path) {
  const FunctionId function = path.empty() ? place().function : path.back();
  push({place().filter, function, direction, std::move(path)});
}

void Session::set_filter(const Filter& filter) {
  if (!analysis_ || filter == filter_) return;
  destination_ = position_;
  analyse_then(filter, [this](AnalysisPointer analysis) {
    if (analysis == analysis_) return;
    Place next = place();
    next.filter = analysis->filter;
    next.function = carry_over(next.function, analysis_.get(), *analysis);
    // A comparison numbers its functions afresh.
    if (analysis->diff) next.zoom.clear();
    adopt(std::move(analysis));
    push(std::move(next));
  });
}

void Session::change_selection(const std::function<void(Selection&)>& change) {
  Filter next = filter_;
  change(next.selection);
  set_filter(next);
}

void Session::step(int steps) {
  if (!analysis_ || !can_step(steps)) return;
  destination_ += steps;
  is_passing_ = false;
  analyse_then(history_[destination_].filter, [this](AnalysisPointer analysis) {
    position_ = destination_;
    if (analysis != analysis_) adopt(std::move(analysis));
    emit changed();
  });
}

void Session::search(const std::string& text) {
  search_ = text;
  finding_.reset();
  update_highlight();
  if (text.empty()) emit changed();
}

void Session::point_at(const Finding& finding) {
  search_.clear();
  finding_ = finding;
  update_highlight();
  zoom(Direction::top_down, {});
  emit finding_shown();
}

void Session::update_highlight() {
  if (!analysis_ || (search_.empty() && !finding_)) {
    searcher_.drop();
    highlight_.reset();
    return;
  }
  searcher_.run([this, analysis = analysis_, text = search_, finding = finding_] {
    const Profile& profile = analysis->presenter->profile();
    auto found = std::make_shared<Highlight>();
    found->functions = finding ? functions_concerned(profile, *finding) : functions_found_by(profile, text);
    found->finding = finding ? finding->code : "";
    found->cost = analysis->paths->cost_through(found->functions);
    found->count =
        std::ranges::count_if(analysis->calls->ranking(), [&](FunctionId id) -> bool { return found->functions[id]; });
    return [this, found] {
      highlight_ = found;
      emit changed();
    };
  });
}

}  // namespace proflens::gui
