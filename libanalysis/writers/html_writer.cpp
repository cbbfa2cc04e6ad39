#include "writers/html_writer.h"

#include "support/parallel.h"
#include "writers/html_page.h"

namespace proflens {

void write_html(const Profile& profile, const WriteOptions& options, Output& out) {
  std::optional<PathTable> paths;
  std::optional<CallTable> calls;
  parallel_for(2, options.jobs, [&](std::size_t task) {
    if (task == 0) paths.emplace(build_call_tree(profile, options.metric));
    if (task == 1) calls.emplace(profile, options.metric);
  });
  write_html_page(Presenter(profile, options.metric), *paths, *calls, out);
}

}  // namespace proflens
