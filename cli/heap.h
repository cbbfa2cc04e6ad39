// heap.h: tunes the C library's heap for a short run that fills large tables.
#pragma once

namespace proflens::cli {

// Page faults would otherwise take a tenth to a quarter of a command's time. A library may not do this to its host
// program, so it is done here.
void prefer_huge_pages();

}  // namespace proflens::cli
