// welcome_page.h: what the window shows until a profile is open.
#pragma once

class QWidget;

namespace proflens::gui {

class Files;
class Session;

[[nodiscard]] QWidget* make_welcome_page(Session& session, Files& files);

}  // namespace proflens::gui
