// write_options.h: choices that the export formats share.
#pragma once

#include "model/cost.h"

namespace proflens {

struct WriteOptions {
  // For formats that hold one event; the others show it first.
  MetricId metric = MetricId(0);
  // callgrind: write the plain call graph, with no proxies.
  bool keep_cycles = false;
  // Threads to use; 0 for all cores.
  unsigned jobs = 0;
};

}  // namespace proflens
