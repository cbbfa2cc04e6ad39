// added_frames.h: adds the frames that repair and stitching make to a raw profile, each once.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "symbolize/raw_profile.h"

namespace proflens {

class AddedFrames {
 public:
  explicit AddedFrames(RawProfile& raw) : raw_(raw) {}

  StackId below(StackId parent, const RawFrame& frame) {
    RawFrameId& id = ids_[frame];
    return raw_.stacks.child(parent, id ? id : id = raw_.frames.add(frame));
  }

 private:
  RawProfile& raw_;
  absl::flat_hash_map<RawFrame, RawFrameId> ids_;
};

}  // namespace proflens
