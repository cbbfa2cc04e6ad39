// findings_view.h: what limits the trust in the profile, what to do about it, and where its binaries were found.
#pragma once

#include "views/view.h"

class QScrollArea;

namespace proflens::gui {

// Asks for a binary, a sysroot or a debug folder, and reads the request's files again with it.
enum class Locate { binary, sysroot, debug_folder };
void locate(Locate what, Session& session, Request request, bool before, QWidget* parent);

class FindingsView : public View {
 public:
  explicit FindingsView(Session& session);

 private:
  void show_analysis() override;
  [[nodiscard]] QWidget* card_for(const Finding& finding);

  QScrollArea* scroller_;
};

}  // namespace proflens::gui
