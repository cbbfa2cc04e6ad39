#include "writers/snapshot_writer.h"

#include <libdeflate.h>
#include <zstd.h>

#include <array>
#include <protozero/varint.hpp>

#include "analysis/used_stacks.h"
#include "readers/snapshot/snapshot_format.h"
#include "support/error.h"
#include "support/parallel.h"

namespace proflens {
namespace {

class FieldWriter {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (write(values), ...);
  }

  template <class Rows, class Each>
  void list(const Rows& rows, Each each) {
    write(rows.size());
    for (const auto& row : rows) each(row);
  }

  template <std::unsigned_integral Integer>
  void write_fixed(Integer value) {
    for (std::size_t byte = 0; byte < sizeof value; ++byte) bytes += static_cast<char>(value >> 8 * byte);
  }

  std::string bytes;

 private:
  template <std::integral Integer>
  void write(Integer value) {
    if constexpr (std::is_signed_v<Integer>) {
      write(protozero::encode_zigzag64(value));
    } else {
      protozero::write_varint(std::back_inserter(bytes), value);
    }
  }
  template <class Tag>
  void write(Id<Tag> id) {
    write(std::uint32_t{id.index() + 1});
  }
  void write(BinaryStatus status) { write(static_cast<unsigned>(status)); }
  void write(Severity severity) { write(static_cast<unsigned>(severity)); }
  void write(double value) { write(std::bit_cast<std::uint64_t>(value)); }
  void write(const std::optional<std::uint64_t>& value) { (*this)(value.has_value(), value.value_or(0)); }
  void write(const std::string& text) {
    write(text.size());
    bytes += text;
  }
  void write(const CostMatrix& costs) {
    (*this)(costs.metrics(), costs.rows());
    for (std::size_t row = 0; row < costs.rows(); ++row) {
      for (const Cost cost : costs.row(row)) write(cost);
    }
  }
};

// The ids that the stacks in use have in the file. Their order is kept, since it breaks ties in reports.
struct StackNumbers {
  explicit StackNumbers(const Profile& profile) : of(profile.stacks.size()) {
    for (const Sample& sample : profile.samples) {
      mark_with_callers(profile.stacks, sample.stack, StackId(0), of);
      mark_with_callers(profile.stacks, sample.recorded_stack, StackId(0), of);
    }
    for (StackId& number : of) number = number ? StackId(count++) : number;
  }

  IdVector<StackId, StackId> of;
  std::size_t count = 0;
};

// Stacks and samples go column by column, which compresses far better than row by row.
void write_stacks(const StackTable& stacks, const StackNumbers& numbers, FieldWriter& field) {
  FieldWriter parents;
  FieldWriter frames;
  for (const StackId stack : stacks.ids()) {
    if (!numbers.of[stack]) continue;
    const StackId parent = stacks.parent(stack);
    const Frame frame = stacks.label(stack);
    parents(parent ? numbers.of[stack].index() - numbers.of[parent].index() : 0U);
    frames(frame.location().index() << 3 | static_cast<unsigned>(frame.origin()) << 1 | (frame.inlined() ? 1U : 0U));
  }
  field(numbers.count, parents.bytes, frames.bytes);
}

void write_samples(const std::vector<Sample>& samples, const StackNumbers& numbers, FieldWriter& field) {
  field(samples.size());
  for (const Sample& sample : samples) field(numbers.of[sample.stack]);
  for (const Sample& sample : samples) field(sample.recorded_stack ? numbers.of[sample.recorded_stack] : StackId());
  for (const Sample& sample : samples) field(sample.thread);
  for (const Sample& sample : samples) field(sample.metric);
  for (const Sample& sample : samples) field(sample.count);
  std::uint64_t previous = 0;
  for (const Sample& sample : samples)
    field(static_cast<std::int64_t>(sample.weight - std::exchange(previous, sample.weight)));
}

void write_timeline(const std::vector<Sample>& samples, FieldWriter& field) {
  std::uint64_t previous = 0;
  for (const Sample& sample : samples)
    field(static_cast<std::int64_t>(sample.time - std::exchange(previous, sample.time)));
  for (const Sample& sample : samples) field(std::uint32_t{sample.cpu + 1});
}

std::string packed(const std::string& section) {
  constexpr int level = 5;
  std::string stored(ZSTD_compressBound(section.size()), '\0');
  const std::size_t size = ZSTD_compress(stored.data(), stored.size(), section.data(), section.size(), level);
  if (ZSTD_isError(size)) throw Error(std::string("cannot compress the snapshot: ") + ZSTD_getErrorName(size));
  stored.resize(size);
  stored.resize(std::max(size, section.size() / snapshot::largest_ratio));
  FieldWriter field;
  field.write_fixed<std::uint64_t>(section.size());
  field.write_fixed<std::uint64_t>(stored.size());
  return field.bytes + stored;
}

}  // namespace

void write_snapshot(const Profile& profile, const WriteOptions& options, Output& out) {
  const StackNumbers numbers(profile);
  std::array<std::string, snapshot::section_count> sections;
  parallel_for(sections.size(), options.jobs, [&](std::size_t section) {
    FieldWriter field;
    if (section == snapshot::tables) snapshot::visit_tables(field, profile);
    if (section == snapshot::stacks) write_stacks(profile.stacks, numbers, field);
    if (section == snapshot::samples) write_samples(profile.samples, numbers, field);
    if (section == snapshot::timeline && profile.has_timeline) write_timeline(profile.samples, field);
    if (section == snapshot::graph) snapshot::visit_graph(field, profile.graph);
    sections[section] = packed(field.bytes);
  });

  FieldWriter file{std::string(snapshot::magic)};
  file.write_fixed(snapshot::version);
  for (const std::string& section : sections) file.bytes += section;
  file.write_fixed(libdeflate_crc32(0, file.bytes.data(), file.bytes.size()));
  out << file.bytes;
}

}  // namespace proflens
