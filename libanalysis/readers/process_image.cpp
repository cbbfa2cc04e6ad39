#include "readers/process_image.h"

namespace proflens {

ProcessImage::ProcessImage(RawProfile& raw, const SearchPaths& search, const std::string& profile_path)
    : raw_(raw), builder_(raw.profile), finder_(search, profile_path) {}

RawFrameId ProcessImage::frame(const ImageMapping* mapping, ProcessAddress address, FrameKind kind) {
  const auto [known, added] = frames_.try_emplace({mapping, address, kind});
  if (!added) return known->second;
  // Profilers inside a process mostly use its unwind tables. Taken for a walk of frame pointers, their sound stacks
  // would be "repaired".
  const Origin origin = kind == FrameKind::return_address ? Origin::unwound : Origin::recorded;
  RawFrame frame{.kind = kind, .origin = origin, .address = Address(address.value)};
  if (mapping) frame.module = module_of(*mapping);
  if (frame.module) {
    const std::uint64_t offset = address - mapping->start + mapping->file_offset;
    const Binary* const binary = raw_.code[frame.module].binary.get();
    frame.address = binary ? binary->image().address_of_offset(offset).value_or(Address(offset)) : Address(offset);
  }
  return known->second = raw_.frames.add(frame);
}

ModuleId ProcessImage::module_of(const ImageMapping& mapping) {
  const ModuleId id = builder_.module(mapping.path, mapping.build_id);
  if (id && !raw_.code.contains(id)) {
    Module& module = raw_.profile.modules[id];
    module.is_main = mapping.is_main;
    raw_.code.add({.binary = finder_.find(module, Architecture::other)});
  }
  return id;
}

}  // namespace proflens
