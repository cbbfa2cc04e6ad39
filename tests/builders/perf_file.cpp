#include "builders/perf_file.h"

#include <zstd.h>

#include <algorithm>

#include "readers/load_profile.h"

namespace proflens::test {
namespace {

constexpr std::uint64_t common_fields = 1 << 16 | 1 << 0 | 1 << 1 | 1 << 2 | 1 << 7;
constexpr std::uint64_t first_id = 100;

std::string padded(std::string text) {
  text.resize((text.size() + 8) / 8 * 8);
  return text;
}

}  // namespace

std::string PerfFile::number(std::uint64_t value, std::size_t size) const {
  std::string bytes;
  for (std::size_t at = 0; at < size; ++at) bytes += static_cast<char>(value >> 8 * at);
  if (order == std::endian::big) std::ranges::reverse(bytes);
  return bytes;
}

std::string PerfFile::framed(std::uint32_t type, std::uint16_t misc, const std::string& body) const {
  return number(type, 4) + number(misc, 2) + number(body.size() + 8, 2) + body;
}

void PerfFile::add(std::uint32_t type, std::uint16_t misc, const std::string& body, std::int32_t pid,
                   std::int32_t tid) {
  records_ += framed(
      type, misc,
      type >= 64 ? body : body + number(pid, 4) + number(tid, 4) + number(time++) + number(0) + number(first_id));
}

void PerfFile::mmap(std::int32_t pid, std::uint64_t start, std::uint64_t size, std::uint64_t offset,
                    const std::string& path) {
  add(10, pid < 0 ? 1 : 2,
      number(pid, 4) + number(pid, 4) + number(start) + number(size) + number(offset) + std::string(24, 0) +
          number(5, 4) + number(2, 4) + padded(path),
      pid, pid);
}

void PerfFile::comm(std::int32_t pid, std::int32_t tid, const std::string& name, bool exec) {
  add(3, exec ? 1 << 13 : 0, number(pid, 4) + number(tid, 4) + padded(name), pid, tid);
}

void PerfFile::fork(std::int32_t pid, std::int32_t tid, std::int32_t parent, bool synthesized) {
  add(7, synthesized ? 1 << 13 : 0,
      number(pid, 4) + number(parent, 4) + number(tid, 4) + number(parent, 4) + number(time), pid, tid);
}

void PerfFile::record(std::uint32_t type, const std::vector<std::uint64_t>& words, std::uint16_t misc,
                      std::int32_t tid) {
  std::string body;
  for (const std::uint64_t word : words) body += number(word);
  add(type, misc, body, 1, tid);
}

void PerfFile::sample(const PerfSample& sample) {
  const PerfEvent& event = events[sample.event];
  std::vector<std::uint64_t> chain = sample.chain;
  if (chain.front() != kernel_frames) chain.insert(chain.begin(), user_frames);
  std::string body = number(first_id + sample.event) + number(chain[1]) + number(sample.pid, 4) +
                     number(sample.tid ? sample.tid : sample.pid, 4) + number(time++) + number(sample.cpu, 4) +
                     number(0, 4);
  if (event.fields & perf_bit::period) body += number(sample.period);
  if (event.fields & perf_bit::read) {
    body += number(sample.counters.size());
    for (std::size_t at = 0; at < sample.counters.size(); ++at)
      body += number(sample.counters[at]) + number(first_id + at);
  }
  if (event.fields & perf_bit::callchain) {
    body += number(chain.size());
    for (const std::uint64_t entry : chain) body += number(entry);
  }
  if (event.fields & perf_bit::raw) {
    body += number(8 * sample.raw.size() + 4, 4);
    for (const std::uint64_t word : sample.raw) body += number(word);
    body += number(0, 4);
  }
  if (event.fields & perf_bit::branches) {
    body += number(sample.branches.size());
    for (const auto& [from, to] : sample.branches) body += number(from) + number(to) + number(0);
  }
  if (event.fields & perf_bit::registers) {
    body += number(has_32_bit_registers ? 1 : 2);
    for (std::size_t bit = 0; bit < 64; ++bit)
      body += event.register_mask >> bit & 1 ? number(sample.registers.at(bit)) : "";
  }
  if (event.fields & perf_bit::stack) {
    const std::string dump = sample.stack.substr(0, event.dump_bytes);
    body += number(padded(dump).size()) + padded(dump) + number(dump.size());
  }
  records_ += framed(9, chain.front() == kernel_frames ? 1 : 2, body);
}

void PerfFile::compress(std::uint32_t type, std::size_t piece) {
  std::string packed(ZSTD_compressBound(records_.size()), 0);
  packed.resize(ZSTD_compress(packed.data(), packed.size(), records_.data(), records_.size(), 1));
  records_.clear();
  for (std::size_t at = 0; at < packed.size(); at += piece) {
    const std::string part = packed.substr(at, piece);
    records_ += framed(type, 0, type == 81 ? part : number(part.size()) + padded(part));
  }
}

std::string PerfFile::attr(const PerfEvent& event) const {
  constexpr int sample_id_all = 18;
  std::string bytes = number(event.type, 4) + number(attr_size, 4) + number(event.config) + number(event.period) +
                      number(common_fields | event.fields) + number(event.read_format) +
                      number(std::uint64_t{1} << (order == std::endian::big ? 63 - sample_id_all : sample_id_all)) +
                      std::string(24, 0) + number(event.branch_type) + number(event.register_mask) +
                      number(event.dump_bytes, 4) + std::string(16, 0) + number(event.most_frames, 2);
  bytes.resize(attr_size);
  return bytes;
}

std::map<unsigned, std::string> PerfFile::features() const {
  const auto text = [&](const std::string& value) { return number(padded(value).size(), 4) + padded(value); };
  std::map<unsigned, std::string> sections{{3, text(host)}, {4, text("0.0-test")}, {6, text(machine)}};
  sections[11] = number(4, 4) + text("perf") + text("record") + text("--") + text("./app");
  sections[12] = number(events.size(), 4) + number(attr_size, 4);
  for (std::size_t at = 0; at < events.size(); ++at)
    sections[12] += attr(events[at]) + number(1, 4) + text(events[at].name) + number(first_id + at);
  for (const auto& [path, hex] : build_ids) {
    std::string id(24, 0);
    for (std::size_t at = 0; at < hex.size(); at += 2)
      id[at / 2] = static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
    sections[2] += framed(67, 2, number(-1, 4) + id + padded(path));
  }
  return sections;
}

std::string PerfFile::file() const {
  constexpr std::size_t header_size = 104;
  std::string ids;
  std::string attrs;
  for (std::size_t at = 0; at < events.size(); ++at) {
    attrs += attr(events[at]) + number(header_size + ids.size()) + number(8);
    ids += number(first_id + at);
  }
  const std::size_t data_offset = header_size + ids.size() + attrs.size();
  const std::map<unsigned, std::string> sections = features();
  std::uint64_t bitmap = 0;
  std::string table;
  std::string contents;
  for (const auto& [feature, section] : sections) {
    bitmap |= 1 << feature;
    table += number(data_offset + records_.size() + 16 * sections.size() + contents.size()) + number(section.size());
    contents += section;
  }
  return number(0x32454c4946524550) + number(header_size) + number(attr_size + 16) + number(header_size + ids.size()) +
         number(attrs.size()) + number(data_offset) + number(records_.size()) + std::string(16, 0) + number(bitmap) +
         std::string(24, 0) + ids + attrs + records_ + table + contents;
}

std::string PerfFile::pipe() const {
  std::string bytes = number(0x32454c4946524550) + number(16);
  for (std::size_t at = 0; at < events.size(); ++at) bytes += framed(64, 0, attr(events[at]) + number(first_id + at));
  for (const auto& [feature, section] : features()) bytes += framed(80, 0, number(feature) + section);
  return bytes + records_;
}

Profile load_bytes(std::string bytes, const LoadOptions& options) {
  return load_profile(Input::from_memory(std::move(bytes), "built.data"), options);
}

const Finding* finding_of(const Profile& profile, std::string_view code) {
  const auto found = std::ranges::find(profile.findings, code, &Finding::code);
  return found == profile.findings.end() ? nullptr : &*found;
}

std::string alarms_of(const Profile& profile) {
  std::string codes;
  for (const Finding& finding : profile.findings) {
    if (finding.severity != Severity::note) codes += (codes.empty() ? "" : " ") + finding.code;
  }
  return codes;
}

}  // namespace proflens::test
