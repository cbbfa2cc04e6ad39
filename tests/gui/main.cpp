// main.cpp: runs the viewer's tests with settings of their own and, unless told otherwise, no display.
#include <QApplication>
#include <QTemporaryDir>

#include "builders/catch_runner.h"
#include "window/theme.h"

int main(int argc, char** argv) {
  if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
  const QTemporaryDir settings;
  qputenv("XDG_CONFIG_HOME", settings.path().toLocal8Bit());
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  int count = 1;
  const QApplication application(count, argv);
  QApplication::setOrganizationName("proflens");
  proflens::gui::apply_theme("light");
  return proflens::test::run_tests(argc, argv);
}
