#include "readers/gmon/gmon_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "support/byte_cursor.h"

namespace proflens::gmon {
namespace {

constexpr std::size_t gnu_header_size = 20;

// Reads as many bins as are there.
void read_bins(ByteCursor& cursor, Histogram histogram, Data& data) {
  const std::size_t present = std::min<std::size_t>(histogram.size, cursor.remaining() / 2);
  const std::uint8_t* const bins = cursor.take_array(present, 2).data();
  data.is_cut = present < histogram.size;
  constexpr std::size_t stride = 16;
  for (std::size_t index = 0; index < present; ++index) {
    // Nearly all bins are empty.
    constexpr std::uint8_t zeros[2 * stride] = {};
    while (index % stride == 0 && index + stride < present && std::memcmp(bins + 2 * index, zeros, sizeof zeros) == 0) {
      index += stride;
    }
    const auto ticks = load<std::uint16_t>(bins + 2 * index, data.order);
    if (ticks > 0) histogram.bins.push_back({static_cast<std::uint32_t>(index), ticks});
    data.ticks += ticks;
  }
  data.histograms.push_back(std::move(histogram));
}

void read_arc(ByteCursor& cursor, std::size_t count_size, Data& data) {
  data.is_cut = cursor.remaining() < 2 * data.pointer_size + count_size;
  if (data.is_cut) return;
  if (data.arcs.empty()) data.arcs.reserve(1 + cursor.remaining() / (2 * data.pointer_size + count_size));
  const Address from(cursor.word(data.pointer_size));
  const Address self(cursor.word(data.pointer_size));
  data.arcs.push_back({from, self, cursor.word(count_size)});
}

// On 64-bit Windows a count has 32 bits, and what pads it is left over from the stack.
void drop_padding_of_counts(Data& data) {
  const auto is_huge = [](const CountedArc& arc) { return arc.count > UINT32_MAX; };
  if (data.order != std::endian::little || data.arcs.size() < 2 || !std::ranges::all_of(data.arcs, is_huge)) return;
  for (CountedArc& arc : data.arcs) arc.count &= UINT32_MAX;
}

void read_gnu_histogram(ByteCursor& cursor, Data& data) {
  constexpr std::size_t unit_size = 15;
  data.is_cut = cursor.remaining() < 2 * data.pointer_size + 8 + unit_size + 1;
  if (data.is_cut) return;
  const ByteCursor start = cursor;
  Histogram histogram{Address(cursor.word(data.pointer_size)), Address(cursor.word(data.pointer_size)), cursor.u32()};
  const std::uint32_t rate = cursor.u32();
  std::string_view unit = text_before_nul(cursor.take(unit_size));
  const std::uint8_t abbreviation = cursor.u8();
  if (abbreviation == 's' && (unit.empty() || unit.starts_with("sec"))) unit = "seconds";
  const bool is_text =
      !unit.empty() && std::ranges::all_of(unit, [](char letter) { return letter >= ' ' && letter <= '~'; });
  if (histogram.low > histogram.high || !is_text) throw start.error("a histogram's range or unit is impossible");
  if (!data.histograms.empty() && (rate != data.rate || unit != data.unit)) {
    throw start.error("the histograms differ in their rate or unit");
  }
  data.rate = rate;
  data.unit = unit;
  read_bins(cursor, std::move(histogram), data);
}

void skip_blocks(ByteCursor& cursor, std::size_t count_size, Data& data) {
  data.is_cut = cursor.remaining() < count_size;
  if (data.is_cut) return;
  const std::uint64_t blocks = cursor.word(count_size);
  data.is_cut = blocks > cursor.remaining() / (2 * data.pointer_size);
  if (data.is_cut) return;
  cursor.take_array(blocks, 2 * data.pointer_size);
  data.skipped_blocks += blocks;
}

void order_histograms(Data& data, std::string_view name) {
  std::ranges::stable_sort(data.histograms, {}, &Histogram::low);
  const auto clash = [](const Histogram& first, const Histogram& second) {
    return first.high > second.low &&
           (first.low != second.low || first.high != second.high || first.size != second.size);
  };
  if (std::ranges::adjacent_find(data.histograms, clash) != data.histograms.end()) {
    throw error_at_offset(name, gnu_header_size, "two histograms overlap, but differ in their bins");
  }
}

// One way to read a GNU file, and how far it got.
struct Attempt {
  Data data;
  std::optional<Error> error;
  std::size_t records = 0;

  [[nodiscard]] bool is_whole() const { return !error && !data.is_cut; }
  // A histogram's unit is text at a fixed place, which the wrong pointer size will not find.
  [[nodiscard]] auto rank() const { return std::tuple(!data.histograms.empty(), is_whole(), records, !error); }
};

Attempt try_gnu(ByteCursor cursor, std::size_t pointer_size, std::size_t block_count_size) {
  Attempt attempt{{.pointer_size = pointer_size, .order = cursor.byte_order()}};
  Data& data = attempt.data;
  try {
    for (; !cursor.at_end() && !data.is_cut; attempt.records += data.is_cut ? 0 : 1) {
      const std::uint8_t tag = cursor.rest().front();
      if (tag > 2) throw cursor.error(fmt::format("no record has the tag {}", tag));
      cursor.skip(1);
      if (tag == 0) read_gnu_histogram(cursor, data);
      if (tag == 1) read_arc(cursor, 4, data);
      if (tag == 2) skip_blocks(cursor, block_count_size, data);
    }
  } catch (const Error& error) {
    attempt.error = error;
  }
  return attempt;
}

Data parse_gnu(Bytes bytes, std::string_view name) {
  const bool is_big_endian = bytes.size() >= 8 && bytes[4] == 0 && bytes[7] != 0;
  ByteCursor cursor(bytes, is_big_endian ? std::endian::big : std::endian::little, name);
  cursor.skip(4);
  const std::uint32_t version = cursor.u32();
  if (version != 1) {
    constexpr std::uint32_t loader_version = 0x1ffff;
    throw error_at_offset(name, 4,
                          version == loader_version ? "this is a library profile of LD_PROFILE, which only sprof reads"
                                                    : fmt::format("version {} of gmon.out is unknown", version));
  }
  cursor.skip(gnu_header_size - 8);

  Attempt best = try_gnu(cursor, 8, 4);
  // glibc and gprof disagree on the size of the number of basic blocks.
  for (const auto& [pointer_size, block_count_size] : {std::pair(8, 8), std::pair(4, 4)}) {
    if (best.is_whole() && !best.data.histograms.empty()) break;
    if (Attempt other = try_gnu(cursor, pointer_size, block_count_size); other.rank() > best.rank())
      best = std::move(other);
  }
  if (best.error) throw Error(*best.error);
  order_histograms(best.data, name);
  return std::move(best.data);
}

struct BsdHeader {
  Data data;
  Histogram histogram;
  std::size_t size = 0;
};

std::optional<BsdHeader> try_bsd_header(Bytes head, std::size_t pointer_size, std::endian order, bool has_version) {
  constexpr std::uint32_t version = 0x51879;
  BsdHeader header{{.is_gnu = false, .pointer_size = pointer_size, .order = order}};
  header.size = 2 * pointer_size + (has_version ? 24 : 4);
  // A file that is cut after its version is still of that layout.
  if (head.size() < 2 * pointer_size + (has_version ? 8 : 4)) return std::nullopt;
  ByteCursor cursor(head, order, "");
  const Address low(cursor.word(pointer_size));
  const Address high(cursor.word(pointer_size));
  const std::uint32_t end_of_bins = cursor.u32();
  if (low > high || end_of_bins < header.size) return std::nullopt;
  header.histogram = {low, high, static_cast<std::uint32_t>((end_of_bins - header.size) / 2)};
  if (has_version) {
    if (cursor.u32() != version) return std::nullopt;
    if (head.size() >= header.size) header.data.rate = cursor.u32();
    return header;
  }

  // The old layout has no mark at all. Its sizes must agree, and be smaller than text could spell.
  if (head.size() < header.size + 4) return std::nullopt;
  const std::uint64_t range = high - low;
  const std::uint64_t bins = header.histogram.size;
  if (bins == 0 || bins > range || end_of_bins % 2 != 0 || end_of_bins >= 1U << 27 || range > UINT32_MAX)
    return std::nullopt;
  const std::uint64_t width = std::bit_floor((range + range / 2) / bins);
  const bool has_even_bins = bins + 4 >= range / width && bins <= range / width + 4 && width <= 64;
  const bool ends_with_arcs = end_of_bins <= head.size() && (head.size() - end_of_bins) % (3 * pointer_size) == 0;
  return has_even_bins || ends_with_arcs ? std::optional(header) : std::nullopt;
}

std::optional<BsdHeader> find_bsd_header(Bytes head) {
  for (const bool has_version : {true, false}) {
    for (const std::size_t pointer_size : {8, 4}) {
      for (const std::endian order : {std::endian::little, std::endian::big}) {
        if (auto header = try_bsd_header(head, pointer_size, order, has_version)) return header;
      }
    }
  }
  return std::nullopt;
}

Data parse_bsd(Bytes bytes, std::string_view name) {
  std::optional<BsdHeader> header = find_bsd_header(bytes);
  if (!header) throw error_at_offset(name, 0, "the sizes in the header of this BSD gmon.out do not fit the file");
  Data& data = header->data;
  ByteCursor cursor = ByteCursor(bytes, data.order, name).at(header->size);
  read_bins(cursor, header->histogram, data);
  while (!cursor.at_end() && !data.is_cut) read_arc(cursor, data.pointer_size, data);
  drop_padding_of_counts(data);
  return std::move(data);
}

}  // namespace

// The version's zeros tell it from a folded stack that begins with "gmon".
bool has_gnu_header(Bytes head) {
  if (!as_text(head).starts_with("gmon")) return false;
  return head.size() >= 8 ? head[4] == 0 || head[7] == 0 : head.size() == 4 || head[4] <= 1;
}

bool has_bsd_header(Bytes head) { return find_bsd_header(head).has_value(); }

Data parse_file(Bytes bytes, std::string_view name) {
  Data data = has_gnu_header(bytes) ? parse_gnu(bytes, name) : parse_bsd(bytes, name);
  for (const CountedArc& arc : data.arcs) {
    if (__builtin_add_overflow(data.calls, arc.count, &data.calls))
      throw Error("the calls add up to more than 64 bits can hold");
  }
  return data;
}

}  // namespace proflens::gmon
