#include "writers/html_writer.h"

#include "writers/html_page.h"

namespace proflens {

void write_html(const Profile& profile, const WriteOptions& options, Output& out) {
  write_html_page(Presenter(profile, options.metric), PathTable(build_call_tree(profile, options.metric)),
                  CallTable(profile, options.metric), out);
}

}  // namespace proflens
