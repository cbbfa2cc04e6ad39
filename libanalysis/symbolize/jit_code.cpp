#include "symbolize/jit_code.h"

#include <algorithm>
#include <unordered_map>

#include "support/byte_cursor.h"
#include "support/input_limits.h"
#include "support/line_reader.h"
#include "support/text.h"

namespace proflens {
namespace {

// Lays functions end to end in an address space of their own. False if the entry cannot be real.
bool add_function(JitCode& code, ProcessAddress start, std::uint64_t size, std::uint64_t time, std::string_view name) {
  if (size == 0 || size > UINT32_MAX || start + size < start || name.empty()) return false;
  // The gap keeps an address just past one function out of the next.
  const Address address = (code.symbols.empty() ? Address() : code.symbols.back().end) + 16;
  code.symbols.push_back({address, address + size, name.substr(0, limits::name_bytes)});
  code.versions.push_back({start, size, time, address});
  return true;
}

std::optional<std::uint64_t> take_hexadecimal(std::string_view& line) {
  const auto blank = std::ranges::find_if(line, [](char character) { return character == ' ' || character == '\t'; });
  std::string_view digits(line.begin(), blank);
  line = trim(line.substr(digits.size()));
  if (digits.starts_with("0x")) digits.remove_prefix(2);
  return parse_integer<std::uint64_t>(digits, 16);
}

class DumpParser {
 public:
  // `line_shift` is how far beyond their code the writer puts the addresses of lines.
  DumpParser(JitCode& code, std::uint64_t line_shift) : code_(code), line_shift_(line_shift) {}

  void read_record(ByteCursor& records) {
    const auto type = static_cast<RecordType>(records.u32());
    const std::uint32_t size = records.u32();
    // A size below that of the header wraps around, and is refused as too large.
    ByteCursor record = records.take_cursor(std::uint64_t{size} - 8);
    const std::uint64_t time = record.u64();
    if (type == RecordType::load) load(record, time);
    if (type == RecordType::move) move(record, time);
    if (type == RecordType::lines) {
      const std::uint64_t address = record.u64();
      pending_lines_.insert_or_assign(address, record);
    }
  }

 private:
  enum class RecordType : std::uint32_t { load, move, lines };
  static constexpr std::size_t pid_tid_and_vma = 16;

  void load(ByteCursor record, std::uint64_t time) {
    record.skip(pid_tid_and_vma);
    const ProcessAddress start(record.u64());
    const std::uint64_t size = record.u64();
    const std::uint64_t index = record.u64();
    if (!add_function(code_, start, size, time, record.c_string())) return;
    loaded_[index] = code_.versions.back();
    if (const auto pending = pending_lines_.extract(start.value)) add_lines(pending.mapped(), start);
  }

  void move(ByteCursor record, std::uint64_t time) {
    record.skip(pid_tid_and_vma + 8);
    const ProcessAddress start(record.u64());
    record.skip(8);
    const auto found = loaded_.find(record.u64());
    if (found == loaded_.end() || start + found->second.size < start) return;
    code_.versions.push_back({start, found->second.size, time, found->second.address});
  }

  void add_lines(ByteCursor record, ProcessAddress start) {
    Symbol& symbol = code_.symbols.back();
    std::vector<SymbolLine> lines;
    try {
      std::string_view file;
      for (std::uint64_t count = record.u64(); count > 0; --count) {
        const std::uint64_t offset = ProcessAddress(record.u64()) - start - line_shift_;
        const std::uint32_t line = record.u32();
        record.skip(4);
        // This name stands for the previous one.
        const std::string_view name = record.c_string();
        if (name != "\xff") file = name;
        // Node 20 writes stray bytes as the name of some scripts, which also puts the later entries out of step.
        if (offset > symbol.end - symbol.start ||
            std::ranges::any_of(name, [](unsigned char byte) { return byte < ' '; }))
          return;
        if (offset < symbol.end - symbol.start) lines.push_back({symbol.start + offset, file, line});
      }
    } catch (const Error&) {
      return;
    }
    std::ranges::stable_sort(lines, {}, &SymbolLine::start);
    if (!lines.empty()) symbol.set_file(lines.front().file);
    code_.lines.insert(code_.lines.end(), lines.begin(), lines.end());
  }

  JitCode& code_;
  std::uint64_t line_shift_;
  std::unordered_map<std::uint64_t, JitVersion> loaded_;
  // They precede the load that they describe.
  std::unordered_map<std::uint64_t, ByteCursor> pending_lines_;
};

}  // namespace

JitCode parse_perf_map(std::string_view text) {
  JitCode code;
  // Growing by doubling would hold a large map twice.
  constexpr std::size_t short_line_bytes = 48;
  constexpr std::size_t most_reserved = 1 << 22;
  code.symbols.reserve(std::min(text.size() / short_line_bytes, most_reserved));
  code.versions.reserve(code.symbols.capacity());
  for (LineReader lines(text, "perf map"); auto line = lines.next();) {
    const auto start = take_hexadecimal(*line);
    const auto size = take_hexadecimal(*line);
    if (start && size) add_function(code, ProcessAddress(*start), *size, 0, *line);
  }
  return code;
}

JitCode parse_jitdump(Bytes bytes, std::string_view file) {
  const std::string_view magic = as_text(bytes).substr(0, 4);
  if (magic != "DTiJ" && magic != "JiTD") throw file_error(file, "not a jitdump");
  const ByteCursor header(bytes, magic == "DTiJ" ? std::endian::little : std::endian::big, file);
  JitCode code{.has_times = true, .uses_hardware_clock = (header.at(32).u64() & 1) != 0};
  // V8 signs the header's padding. It adds the size of the ELF header that `perf inject` puts in front of the code.
  const bool is_from_v8 = header.at(16).u32() == 0xdeadbeef;
  DumpParser parser(code, is_from_v8 ? 0x40 : 0);
  ByteCursor records = header.at(header.at(8).u32());
  try {
    while (!records.at_end()) parser.read_record(records);
  } catch (const Error&) {
    // What precedes the damage is sound.
    records.skip(records.remaining());
  }
  // Threads can write their records slightly out of order.
  std::ranges::stable_sort(code.versions, {}, &JitVersion::time);
  return code;
}

}  // namespace proflens
