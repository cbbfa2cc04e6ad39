// gmon_data.h: what a gmon.out holds, whichever its layout.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "support/address.h"

namespace proflens::gmon {

struct Bin {
  std::uint32_t index = 0;
  std::uint32_t ticks = 0;
};

struct Histogram {
  Address low;
  Address high;
  std::uint32_t size = 0;
  // Only those with ticks, in order.
  std::vector<Bin> bins;

  // The first address of a bin, which is also the end of the one before.
  [[nodiscard]] Address start_of(std::uint64_t bin) const;
};

struct CountedArc {
  // A return address in the caller, which the C library rounds down.
  Address from;
  // The return address of the callee's call of mcount.
  Address self;
  std::uint64_t count = 0;
};

struct Data {
  bool is_gnu = true;
  std::size_t pointer_size = 8;
  std::endian order = std::endian::little;

  // Ticks per unit; 0 if the file does not say.
  std::uint32_t rate = 0;
  std::string unit = "seconds";
  // By address, and with no overlaps. Two of the same range follow each other.
  std::vector<Histogram> histograms;
  std::vector<CountedArc> arcs;

  std::uint64_t ticks = 0;
  std::uint64_t calls = 0;
  std::uint64_t skipped_blocks = 0;
  bool is_cut = false;

  [[nodiscard]] bool is_timed() const { return unit == "seconds"; }
  // opgprof makes both from samples, with no mcount.
  [[nodiscard]] bool counts_calls() const { return unit != "samples"; }
  // Whether the histogram has the shape that glibc gives it.
  [[nodiscard]] bool is_from_glibc() const;
  // How many return addresses each `from` stands for. 1 if no C library rounded them: `gprof -s` gives the start of
  // a line or function, and opgprof any address in the caller.
  [[nodiscard]] std::uint64_t caller_window() const;
  // True if there is no histogram to tell by.
  [[nodiscard]] bool is_in_range(Address address) const;
  // Turns run-time addresses into the binary's.
  void subtract(std::uint64_t load_address);
};

}  // namespace proflens::gmon
