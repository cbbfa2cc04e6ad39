// html_writer.h: writes one offline page with the flame graph, the functions and the findings.
#pragma once

#include "model/profile.h"
#include "support/output.h"
#include "writers/write_options.h"

namespace proflens {

void write_html(const Profile& profile, const WriteOptions& options, Output& out);

}  // namespace proflens
