// process_image.h: the mappings of one process, which turn its addresses into the frames of a RawProfile.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <tuple>

#include "binary/binary_finder.h"
#include "model/profile_builder.h"
#include "symbolize/raw_profile.h"

namespace proflens {

struct ImageMapping {
  ProcessAddress start;
  ProcessAddress end;
  std::uint64_t file_offset = 0;
  std::string path;
  std::string build_id;
  bool is_main = false;
};

class ProcessImage {
 public:
  ProcessImage(RawProfile& raw, const SearchPaths& search, const std::string& profile_path);

  // `mapping` is null if nothing was mapped there. A binary is looked for when the first frame needs it.
  // A mapping must not move: a pprof file can hold several processes, whose addresses only it tells apart.
  RawFrameId frame(const ImageMapping* mapping, ProcessAddress address, FrameKind kind);

 private:
  ModuleId module_of(const ImageMapping& mapping);

  RawProfile& raw_;
  ProfileBuilder builder_;
  BinaryFinder finder_;
  absl::flat_hash_map<std::tuple<const ImageMapping*, ProcessAddress, FrameKind>, RawFrameId> frames_;
};

}  // namespace proflens
