#include "writers/diff_picture.h"

#include "writers/flame_svg.h"
#include "writers/html_page.h"

namespace proflens {

void write_diff_svg(const Diff& diff, Output& out) { write_flame_svg(Presenter(diff), PathTable(diff), true, out); }

void write_diff_html(const Diff& diff, Output& out) {
  write_html_page(Presenter(diff), PathTable(diff), CallTable(diff, {}), out);
}

}  // namespace proflens
