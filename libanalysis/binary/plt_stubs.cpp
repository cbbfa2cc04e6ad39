#include "binary/plt_stubs.h"

#include <elf.h>

#include <algorithm>

#include "binary/elf_tables.h"

namespace proflens {
namespace {

struct SlotTypes {
  std::uint32_t data;
  std::uint32_t jump;
  std::uint32_t indirect;
};

std::optional<SlotTypes> slot_types(Architecture architecture) {
  switch (architecture) {
    case Architecture::x86_64:
      return SlotTypes{R_X86_64_GLOB_DAT, R_X86_64_JUMP_SLOT, R_X86_64_IRELATIVE};
    case Architecture::x86:
      return SlotTypes{R_386_GLOB_DAT, R_386_JMP_SLOT, R_386_IRELATIVE};
    case Architecture::aarch64:
      return SlotTypes{R_AARCH64_GLOB_DAT, R_AARCH64_JUMP_SLOT, R_AARCH64_IRELATIVE};
    case Architecture::arm:
      return SlotTypes{R_ARM_GLOB_DAT, R_ARM_JUMP_SLOT, R_ARM_IRELATIVE};
    case Architecture::powerpc:
    case Architecture::powerpc64:
      return SlotTypes{R_PPC_GLOB_DAT, R_PPC_JMP_SLOT, R_PPC_IRELATIVE};
    case Architecture::other:
      break;
  }
  return std::nullopt;
}

// The bytes at which a stub may begin.
struct Code {
  Address address;
  Bytes bytes;
  std::endian order;
  // What i386 position-independent stubs expect in %ebx.
  Address got;

  [[nodiscard]] std::uint32_t word(std::size_t offset) const {
    return offset + 4 <= bytes.size() ? load<std::uint32_t>(&bytes[offset], order) : 0;
  }
  [[nodiscard]] bool has(std::size_t offset, std::string_view text) const {
    return offset <= bytes.size() && as_text(bytes).substr(offset).starts_with(text);
  }
  [[nodiscard]] PltStub stub(std::size_t size, Address slot) const { return {address, address + size, slot}; }
};

Address narrow(Address address) { return Address(address.value & UINT32_MAX); }

std::optional<PltStub> decode_x86(const Code& code, bool wide) {
  std::size_t at = 0;
  if (code.has(at, "\xf3\x0f\x1e")) at += 4;  // endbr
  // mold loads the slot's number first.
  if (code.has(at, wide ? "\x41\xbb" : "\xb9")) at += wide ? 6 : 5;
  if (code.has(at, "\xf2")) ++at;  // bnd
  const std::int64_t operand = static_cast<std::int32_t>(code.word(at + 2));
  if (code.has(at, "\xff\x25")) return code.stub(16, wide ? code.address + at + 6 + operand : narrow(Address(operand)));
  if (!wide && code.has(at, "\xff\xa3")) return code.stub(16, narrow(code.got + operand));
  return std::nullopt;
}

std::optional<PltStub> decode_aarch64(const Code& code) {
  constexpr std::uint32_t bti = 0xd503245f;
  constexpr std::uint32_t branch = 0xd61f0220;
  const std::size_t at = code.word(0) == bti ? 4 : 0;
  const std::uint32_t page = code.word(at);
  const std::uint32_t fetch = code.word(at + 4);
  // adrp x16, PAGE; ldr x17, [x16, OFFSET]
  if ((page & 0x9f00001f) != 0x90000010 || (fetch & 0xffc003ff) != 0xf9400211) return std::nullopt;
  const std::int64_t pages = static_cast<std::int32_t>(((page >> 5 & 0x7ffff) << 2 | (page >> 29 & 3)) << 11) >> 11;
  const Address slot(((code.address + at).value & ~std::uint64_t{0xfff}) + pages * 4096 + (fetch >> 10 & 0xfff) * 8);
  return code.stub(code.word(8) == branch || code.word(12) == branch ? 16 : 24, slot);
}

std::optional<PltStub> decode_arm(const Code& code) {
  // ldr ip, OFFSET; add ip, ip, pc; ldr pc, [ip]; OFFSET
  if (code.word(0) == 0xe59fc004 && code.word(4) == 0xe08cc00f) {
    return code.stub(16, narrow(code.address + 12 + code.word(12)));
  }
  // add ip, pc, #A; add ip, ip, #B once or twice; ldr pc, [ip, #C]!
  Address slot = code.address + 8;
  std::size_t at = 0;
  for (; at < 12 && (code.word(at) & 0xfffff000) == (at == 0 ? 0xe28fc000 : 0xe28cc000); at += 4) {
    slot = slot + std::rotr(code.word(at) & 0xff, static_cast<int>(code.word(at) >> 8 & 0xf) * 2);
  }
  if (at == 0 || (code.word(at) & 0xfffff000) != 0xe5bcf000) return std::nullopt;
  return code.stub(at + 4, narrow(slot + (code.word(at) & 0xfff)));
}

// Position-independent stubs depend on a register, but the linker gives those symbols.
std::optional<PltStub> decode_powerpc(const Code& code) {
  // lis r11, HIGH; lwz r11, LOW(r11); mtctr r11; bctr
  if (code.word(0) >> 16 != 0x3d60 || code.word(4) >> 16 != 0x816b || code.word(8) != 0x7d6903a6 ||
      code.word(12) != 0x4e800420) {
    return std::nullopt;
  }
  return code.stub(16, narrow(Address(code.word(0) << 16) + static_cast<std::int16_t>(code.word(4))));
}

std::optional<PltStub> decode(Architecture architecture, const Code& code) {
  switch (architecture) {
    case Architecture::x86_64:
    case Architecture::x86:
      return decode_x86(code, architecture == Architecture::x86_64);
    case Architecture::aarch64:
      return decode_aarch64(code);
    case Architecture::arm:
      return decode_arm(code);
    case Architecture::powerpc:
      return decode_powerpc(code);
    default:
      return std::nullopt;
  }
}

void scan_section(const ElfFile& image, const Section& section, Address got, const GotSlots& slots,
                  std::vector<PltStub>& stubs) {
  const Architecture architecture = image.architecture();
  const std::size_t step = architecture == Architecture::x86_64 || architecture == Architecture::x86 ? 8 : 4;
  const std::endian order = architecture == Architecture::powerpc ? image.byte_order() : std::endian::little;
  const auto code_at = [&](std::size_t at) {
    return Code{section.address + at, section.stored.subspan(at), order, got};
  };
  for (std::size_t at = 0; at < section.stored.size(); at += step) {
    std::optional<PltStub> stub = decode(architecture, code_at(at));
    if (!stub || !slots.contains(stub->slot)) continue;
    stub->end = std::min(stub->end, section.address + section.size);
    if (!stubs.empty() && stubs.back().start < stub->start && stub->start < stubs.back().end) {
      if (stubs.back().slot == stub->slot) continue;
      stubs.back().end = stub->start;
    }
    // Thumb callers enter through a "bx pc" in front of the stub.
    if (architecture == Architecture::arm && at >= 4 && code_at(at - 4).has(0, "xG")) {
      stubs.push_back({stub->start - 4, stub->start, stub->slot, true});
    }
    stubs.push_back(*stub);
  }
}

std::vector<PltStub> scan(const ElfFile& image, std::string_view got_name, const GotSlots& slots) {
  const Section* got = image.section(got_name);
  const bool stubs_in_text = image.architecture() == Architecture::powerpc && !image.is_position_independent();
  std::vector<PltStub> stubs;
  for (const Section& section : image.sections()) {
    if (section.executable && (stubs_in_text || section.name.starts_with(".plt") || section.name == ".iplt")) {
      scan_section(image, section, got ? got->address : Address(), slots, stubs);
    }
  }
  return stubs;
}

}  // namespace

GotSlots read_got_slots(const ElfFile& image) {
  GotSlots slots;
  const std::optional<SlotTypes> types = slot_types(image.architecture());
  if (!types || image.is_relocatable()) return slots;
  for (const Section& section : image.sections()) {
    const Relocations relocations(image, section);
    // A large library begins with hundreds of thousands of relocations that name nothing, and says how many.
    const bool addends = section.type == SHT_RELA;
    const bool is_main_table =
        relocations.size() > 0 && image.dynamic_value(addends ? DT_RELA : DT_REL) == section.address.value;
    std::size_t index = is_main_table ? image.dynamic_value(addends ? DT_RELACOUNT : DT_RELCOUNT).value_or(0) : 0;
    for (; index < relocations.size(); ++index) {
      constexpr std::size_t look_ahead = 32;
      if (relocations.size() - index > look_ahead)
        relocations.symbols().prefetch_row(relocations[index + look_ahead].symbol);
      const Relocation relocation = relocations[index];
      const Address slot(relocation.offset);
      if (relocation.type == types->data || relocation.type == types->jump) {
        slots[slot].symbol = relocations.symbols().unread_name(relocations.symbols()[relocation.symbol]);
      } else if (relocation.type == types->indirect) {
        ByteCursor stored = image.cursor(image.bytes_at(slot));
        const std::size_t size = image.pointer_size();
        slots[slot].resolver = Address(relocation.addend.value_or(stored.remaining() >= size ? stored.word(size) : 0));
      }
    }
  }
  return slots;
}

std::vector<PltStub> find_plt_stubs(const ElfFile& image, const GotSlots& slots) {
  std::vector<PltStub> stubs = scan(image, ".got.plt", slots);
  if (image.architecture() != Architecture::x86) return stubs;
  // Linkers differ in which of the two tables %ebx points to.
  std::vector<PltStub> others = scan(image, ".got", slots);
  return others.size() > stubs.size() ? others : stubs;
}

}  // namespace proflens
