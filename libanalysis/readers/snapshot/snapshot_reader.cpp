#include "readers/snapshot/snapshot_reader.h"

#include <fmt/core.h>
#include <libdeflate.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <protozero/varint.hpp>
#include <utility>

#include "readers/snapshot/less_detail.h"
#include "readers/snapshot/snapshot_format.h"
#include "support/byte_cursor.h"
#include "support/input_limits.h"
#include "support/parallel.h"

namespace proflens {
namespace {

struct StoredSection {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  Bytes stored;
};

// Throws an Error, or protozero's exception for a bad number.
class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  template <class... Values>
  void operator()(Values&... values) {
    (read(values), ...);
  }

  template <class Rows, class Each>
  void list(Rows& rows, Each each) {
    rows.resize(count());
    for (auto& row : rows) each(row);
  }

  std::uint64_t number(std::uint64_t largest = UINT64_MAX) {
    const std::uint64_t value = protozero::decode_varint(&next_, end_);
    if (value > largest) throw Error("a number is out of range");
    return value;
  }
  // Of things that take at least `bytes_each`.
  std::size_t count(std::size_t bytes_each = 1) {
    const std::uint64_t value = number();
    if (value > static_cast<std::size_t>(end_ - next_) / bytes_each) throw Error("a count is larger than its section");
    return value;
  }
  std::string_view text() {
    const std::size_t size = count();
    return {std::exchange(next_, next_ + size), size};
  }
  // The next of a column of differences, which wrap around.
  std::uint64_t after(std::uint64_t previous) { return previous + protozero::decode_zigzag64(number()); }

 private:
  template <std::integral Integer>
  void read(Integer& value) {
    if constexpr (std::is_signed_v<Integer>) {
      value = static_cast<Integer>(
          protozero::decode_zigzag64(number(std::numeric_limits<std::make_unsigned_t<Integer>>::max())));
    } else {
      value = static_cast<Integer>(number(std::numeric_limits<Integer>::max()));
    }
  }
  template <class Tag>
  void read(Id<Tag>& id) {
    id = Id<Tag>(number(UINT32_MAX) - 1);
  }
  void read(BinaryStatus& status) {
    status = static_cast<BinaryStatus>(number(static_cast<int>(BinaryStatus::mismatched)));
  }
  void read(Severity& severity) { severity = static_cast<Severity>(number(static_cast<int>(Severity::error))); }
  void read(double& value) { value = std::bit_cast<double>(number()); }
  void read(std::string& value) { value = text(); }
  void read(std::optional<std::uint64_t>& value) {
    const bool is_there = number(1) == 1;
    value = number();
    if (!is_there) value.reset();
  }
  void read(CostMatrix& costs) {
    const std::size_t metrics = number(limits::events);
    costs = CostMatrix(metrics, count(std::max<std::size_t>(1, metrics)));
    for (std::size_t row = 0; row < costs.rows(); ++row) {
      for (Cost& cost : costs.row(row)) read(cost);
    }
  }

  const char* next_;
  const char* end_;
};

std::array<StoredSection, snapshot::section_count> find_sections(Input& input) {
  ByteCursor file(input.bytes(), std::endian::little, input.name());
  file.skip(snapshot::magic.size());
  if (const std::uint32_t version = file.u32(); version != snapshot::version) {
    throw error_at_offset(
        input.name(), snapshot::magic.size(),
        fmt::format("this snapshot has format version {}, but this proflens reads only version {}. {}", version,
                    snapshot::version,
                    version > snapshot::version ? "Open it with a newer proflens" : "It is damaged"));
  }
  std::array<StoredSection, snapshot::section_count> sections;
  for (StoredSection& section : sections) {
    section.offset = file.file_offset();
    section.size = file.u64();
    const std::uint64_t stored_size = file.u64();
    if (stored_size > file.remaining()) throw file.error("the snapshot is cut short or damaged");
    section.stored = file.take(stored_size);
  }
  const std::uint32_t checksum = libdeflate_crc32(0, input.bytes().data(), file.position());
  if (file.u32() != checksum) throw file.error("the snapshot is damaged: its checksum does not match");
  if (!file.at_end()) throw file.error("other data follows the snapshot. To add up snapshots, use `proflens merge`");
  return sections;
}

std::string expanded(const StoredSection& section) {
  if (section.size / snapshot::largest_ratio > section.stored.size()) throw Error("a section expands too far");
  const std::size_t frame_size = ZSTD_findFrameCompressedSize(section.stored.data(), section.stored.size());
  std::string bytes(section.size, '\0');
  if (ZSTD_isError(frame_size) ||
      ZSTD_decompress(bytes.data(), bytes.size(), section.stored.data(), frame_size) != bytes.size()) {
    throw Error("a section does not decompress");
  }
  return bytes;
}

void read_stacks(FieldReader& field, StackTable& stacks) {
  const std::size_t count = field.count(2);
  FieldReader parents(field.text());
  FieldReader frames(field.text());
  stacks.reserve(count);
  for (std::size_t stack = 0; stack < count; ++stack) {
    const std::size_t distance = parents.number(stack);
    const std::uint64_t bits = frames.number(UINT32_MAX);
    const Frame frame(LocationId(bits >> 3), static_cast<Origin>(bits >> 1 & 3), (bits & 1) != 0);
    if (stacks.child(distance == 0 ? StackId() : StackId(stack - distance), frame) != StackId(stack)) {
      throw Error("a stack is listed twice");
    }
  }
}

void read_samples(FieldReader& field, std::vector<Sample>& samples) {
  constexpr std::size_t columns = 6;
  samples.resize(field.count(columns));
  for (Sample& sample : samples) field(sample.stack);
  for (Sample& sample : samples) field(sample.recorded_stack);
  for (Sample& sample : samples) field(sample.thread);
  for (Sample& sample : samples) field(sample.metric);
  for (Sample& sample : samples) field(sample.count);
  Cost weight = 0;
  for (Sample& sample : samples) sample.weight = weight = static_cast<Cost>(field.after(weight));
}

void read_timeline(FieldReader& field, std::vector<Sample>& samples) {
  std::uint64_t time = 0;
  for (Sample& sample : samples) sample.time = time = field.after(time);
  for (Sample& sample : samples) sample.cpu = field.number(UINT32_MAX) - 1;
}

void describe_as_snapshot(Description& description) {
  if (description.format == "snapshot") return;
  description.details.emplace_back(snapshot::original_format_label, std::exchange(description.format, "snapshot"));
  description.details.emplace_back("original file", description.source);
}

}  // namespace

bool looks_like_snapshot(Bytes head) { return as_text(head).starts_with(snapshot::magic); }

Profile read_snapshot(Input& input, const LoadOptions& options) {
  options.report("Reading the snapshot", -1);
  const auto sections = find_sections(input);
  Profile profile;
  const auto read_section = [&](std::size_t section) {
    try {
      const std::string bytes = expanded(sections[section]);
      FieldReader field(bytes);
      if (section == snapshot::tables) snapshot::visit_tables(field, profile);
      if (section == snapshot::stacks) read_stacks(field, profile.stacks);
      if (section == snapshot::samples) read_samples(field, profile.samples);
      if (section == snapshot::timeline) read_timeline(field, profile.samples);
      if (section == snapshot::graph) snapshot::visit_graph(field, profile.graph);
    } catch (const protozero::exception&) {
      throw error_at_offset(input.name(), sections[section].offset, "a section is malformed: a number is cut short");
    } catch (const Error& error) {
      throw error_at_offset(input.name(), sections[section].offset,
                            fmt::format("a section is malformed: {}", error.what()));
    }
  };
  constexpr std::array independent{snapshot::stacks, snapshot::tables, snapshot::samples, snapshot::graph};
  parallel_for(independent.size(), options.jobs, [&](std::size_t task) { read_section(independent[task]); });
  profile.has_timeline = profile.has_timeline && options.keep_timeline;
  if (profile.has_timeline) read_section(snapshot::timeline);

  describe_as_snapshot(profile.description);
  profile.description.source = input.name();
  snapshot::reduce_detail(profile, options);
  return profile;
}

}  // namespace proflens
