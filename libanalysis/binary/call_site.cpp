#include "binary/call_site.h"

#include <algorithm>
#include <array>

#include "binary/instruction_sets.h"

namespace proflens {
namespace {

struct InstructionSet {
  Decoder decode = nullptr;
  std::size_t alignment = 4;
  std::size_t shortest_call = 4;
  std::size_t longest_call = 4;
};

// Longer than a call of any other set.
constexpr std::size_t longest_x86_call = 7;
constexpr InstructionSet thumb{decode_thumb, 2, 2, 4};

InstructionSet instruction_set(Architecture architecture) {
  switch (architecture) {
    case Architecture::x86_64:
    case Architecture::x86:
      return {decode_x86, 1, 2, longest_x86_call};
    case Architecture::aarch64:
      return {decode_aarch64};
    case Architecture::arm:
      return {decode_arm};
    case Architecture::powerpc:
    case Architecture::powerpc64:
      return {decode_powerpc};
    default:
      return {};
  }
}

bool lands_in_code(const ElfFile& file, const Transfer& transfer) {
  return transfer.target != Transfer::Target::direct || file.is_code(transfer.address);
}

// Finds the places with no branch for each byte, since such branches would be mispredicted.
template <class Visit>
void for_each_x86_candidate(Bytes code, Visit visit) {
  // For a first byte, the set of the top five bits that the second may have.
  static constexpr auto seconds = [] {
    std::array<std::uint32_t, 256> table{};
    for (unsigned first = 0; first < 256; ++first) {
      for (unsigned top = 0; top < 32; ++top) table[first] |= (may_be_x86_transfer(first, top << 3) ? 1U : 0U) << top;
    }
    return table;
  }();
  // A short jump further from both ends than it can reach stays inside.
  constexpr std::size_t short_reach = 130;
  for (std::size_t block = 0; block + 1 < code.size(); block += 64) {
    std::uint64_t found = 0;
    for (std::size_t at = std::min(block + 64, code.size() - 1); at-- > block;)
      found = found << 1 | (seconds[code[at]] >> (code[at + 1] >> 3) & 1);
    for (; found != 0; found &= found - 1) {
      const std::size_t at = block + std::countr_zero(found);
      const bool is_short_jump = code[at] == 0xeb || (code[at] & 0xf0) == 0x70;
      if (!is_short_jump || at < short_reach || at + short_reach > code.size()) visit(at);
    }
  }
  if (!code.empty()) visit(code.size() - 1);
}

struct Code {
  Address start;
  Bytes bytes;
};

// From as far back as a call that ends at `end` can begin, to the end of the segment.
Code code_before(const ElfFile& file, Address end) {
  for (std::size_t back = longest_x86_call; back > 0; --back) {
    if (const Bytes bytes = file.bytes_at(end - back); bytes.size() >= back) return {end - back, bytes};
  }
  return {end, {}};
}

std::optional<Transfer> call_ending_at(const Binary& binary, const Code& code, Address end, const InstructionSet& set) {
  const ElfFile& file = binary.image();
  if (!set.decode || end.value % set.alignment != 0 || end - code.start > code.bytes.size() || !file.is_code(end - 1))
    return std::nullopt;
  std::optional<Transfer> direct;
  std::optional<Transfer> indirect;
  const Bytes before = code.bytes.first(end - code.start);
  for (std::size_t size = set.shortest_call; size <= std::min(set.longest_call, before.size()); size += set.alignment) {
    if (set.decode == decode_x86 && !may_be_x86_transfer(before.last(size)[0], before.last(size)[1])) continue;
    const std::optional<Transfer> found = set.decode(before.last(size), end - size, file);
    if (!found || found->action != Transfer::Action::call || found->end != end || !lands_in_code(file, *found))
      continue;
    if (found->target == Transfer::Target::direct) {
      direct = found;
    } else if (!indirect || found->target == Transfer::Target::slot) {
      indirect = found;
    }
  }
  if (!direct || !indirect) return direct ? direct : indirect;
  // Read backwards, the bytes can be either. A chance target is unlikely to begin a function.
  const Symbol* callee = binary.symbols().find(direct->address);
  return callee && callee->start == direct->address ? direct : indirect;
}

std::optional<Transfer> call_in(const Binary& binary, const Code& code, Address return_address) {
  const Architecture architecture = binary.image().architecture();
  const InstructionSet set = instruction_set(architecture);
  if (architecture != Architecture::arm) return call_ending_at(binary, code, return_address, set);
  if (return_address.value % 2 != 0) return call_ending_at(binary, code, return_address - 1, thumb);
  const Symbol* symbol = binary.symbols().find(return_address - 1);
  if (!symbol || !symbol->is_thumb) {
    const std::optional<Transfer> call = call_ending_at(binary, code, return_address, set);
    if (call || symbol) return call;
  }
  return call_ending_at(binary, code, return_address, thumb);
}

}  // namespace

bool can_decode(const Binary& binary) {
  const ElfFile& file = binary.image();
  return instruction_set(file.architecture()).decode &&
         std::ranges::any_of(file.segments(), [&](const Segment& segment) {
           return segment.executable && segment.memory_size > 0 &&
                  !file.bytes_at(segment.address + segment.memory_size - 1).empty();
         });
}

std::optional<Transfer> call_before(const Binary& binary, Address return_address) {
  return call_in(binary, code_before(binary.image(), return_address), return_address);
}

std::vector<std::optional<Transfer>> calls_before(const Binary& binary, std::span<const Address> return_addresses) {
  // Copying a gap of this size takes about as long as another read.
  constexpr std::uint64_t widest_gap = 2048, longest_run = 1 << 16;
  std::vector<std::optional<Transfer>> calls;
  calls.reserve(return_addresses.size());
  SparseReader reader = binary.image().sparse_reader();
  for (std::span<const Address> rest = return_addresses; !rest.empty();) {
    Code code = code_before(binary.image(), rest.front());
    const std::uint64_t reach = std::min<std::uint64_t>(code.bytes.size(), longest_run);
    std::size_t count = 1;
    while (count < rest.size() && rest[count] - rest[count - 1] <= widest_gap && rest[count] - code.start <= reach)
      ++count;
    code.bytes = reader.read(code.bytes.first(rest[count - 1] - code.start));
    for (const Address address : rest.first(count)) calls.push_back(call_in(binary, code, address));
    rest = rest.subspan(count);
  }
  return calls;
}

std::optional<Address> aarch64_frame_setup(const Binary& binary, Address start, Address end) {
  const Bytes code = binary.image().bytes_at(start);
  for (std::size_t offset = 0; offset + 4 <= std::min<std::uint64_t>(code.size(), end - start); offset += 4) {
    // add x29, sp, #n
    if ((load<std::uint32_t>(&code[offset], std::endian::little) & 0xffc003ff) == 0x910003fd) return start + offset;
  }
  return std::nullopt;
}

std::vector<Transfer> transfers_in(const Binary& binary, Address start, Address end,
                                   std::optional<Transfer::Action> only) {
  const ElfFile& file = binary.image();
  Bytes code = file.bytes_at(start);
  code = code.first(std::min<std::uint64_t>(code.size(), end - start));
  std::vector<Transfer> transfers;
  const auto try_at = [&](Decoder decode, std::size_t offset) {
    const std::optional<Transfer> found = decode(code.subspan(offset), start + offset, file);
    if (!found || (found->action == Transfer::Action::jump && found->target == Transfer::Target::direct &&
                   found->address - start < code.size()))
      return;
    if (found->action == only.value_or(found->action) && lands_in_code(file, *found)) transfers.push_back(*found);
  };
  const auto scan = [&](const InstructionSet& set) {
    if (set.decode == decode_x86) {
      for_each_x86_candidate(code, [&](std::size_t offset) { try_at(decode_x86, offset); });
      return;
    }
    for (std::size_t offset = 0; set.decode && offset < code.size(); offset += set.alignment)
      try_at(set.decode, offset);
  };
  const bool is_arm = file.architecture() == Architecture::arm;
  const Symbol* symbol = is_arm ? binary.symbols().find(start) : nullptr;
  if (!symbol || !symbol->is_thumb) scan(instruction_set(file.architecture()));
  if (is_arm && (!symbol || symbol->is_thumb)) scan(thumb);
  return transfers;
}

}  // namespace proflens
