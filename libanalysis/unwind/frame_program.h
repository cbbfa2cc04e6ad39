// frame_program.h: runs the call frame instructions of one function.
#pragma once

#include <boost/container/small_vector.hpp>

#include "unwind/frame_section.h"

namespace proflens {

// Throws an Error if the instructions are damaged.
class FrameProgram {
 public:
  FrameProgram(const FrameDescription& description, const ElfFile& file);

  // Each call's address must be no lower than the last.
  const UnwindRule& run_to(Address address);

 private:
  // A state is remembered as what it takes to undo the later changes, which are few.
  struct Remembered {
    Recovery cfa;
    std::size_t earlier_changes;
  };
  struct Saved {
    std::uint64_t number;
    Recovery recovery;
  };

  void step(ByteCursor& cursor);
  void restore_state();
  [[nodiscard]] Recovery initial(std::uint64_t number) const;
  bool run_on_state(std::uint8_t opcode, ByteCursor& cursor);
  void run_on_register(std::uint8_t opcode, std::uint64_t number, ByteCursor& cursor);
  void advance(std::uint64_t units) { location_ = location_ + units * description_.code_alignment; }
  [[nodiscard]] std::int64_t scaled(std::uint64_t units) const {
    return static_cast<std::int64_t>(units * static_cast<std::uint64_t>(description_.data_alignment));
  }
  void set(std::uint64_t number, const Recovery& recovery) {
    if (number >= register_count) return;
    if (!remembered_.empty()) overwritten_.push_back({number, rule_.registers[number]});
    rule_.registers[number] = recovery;
  }
  void restore(std::uint64_t number) {
    if (number < register_count) set(number, initial(number));
  }

  const FrameDescription& description_;
  const ElfFile& file_;
  ByteCursor instructions_;
  Address location_;
  UnwindRule rule_;
  // The registers that the common entry sets.
  boost::container::small_vector<Saved, 2> initial_;
  boost::container::small_vector<Remembered, 2> remembered_;
  boost::container::small_vector<Saved, 16> overwritten_;
};

}  // namespace proflens
