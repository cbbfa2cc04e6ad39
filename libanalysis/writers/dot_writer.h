// dot_writer.h: writes the call graph for Graphviz.
#pragma once

#include "model/profile.h"
#include "support/output.h"
#include "writers/write_options.h"

namespace proflens {

struct GraphPicture;

// Of a large graph, only the heaviest part; the caption says how much that is.
void write_dot(const Profile& profile, const WriteOptions& options, Output& out);

void write_dot_picture(const GraphPicture& picture, std::vector<std::string> caption, Output& out);

}  // namespace proflens
