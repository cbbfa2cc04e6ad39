#include "writers/svg_writer.h"

#include "writers/flame_svg.h"

namespace proflens {

void write_svg(const Profile& profile, const WriteOptions& options, Output& out) {
  write_flame_svg(Presenter(profile, options.metric), PathTable(build_call_tree(profile, options.metric)), true, out);
}

}  // namespace proflens
