// gmon_program.h: what an executable can tell about the gmon.out files that it writes.
#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <string_view>

#include "binary/call_site.h"

namespace proflens::gmon {

struct KnownCall {
  // Null for a call through a pointer.
  const Symbol* target = nullptr;
  // Of the target or its GOT slot, without "@plt"; empty if unknown.
  std::string_view name;
  bool is_direct = false;

  [[nodiscard]] bool is_of_mcount() const;
};

// mcount under any of its names, and the stubs that lead to it.
[[nodiscard]] bool is_profiling_runtime(std::string_view symbol);

class Program {
 public:
  explicit Program(std::shared_ptr<const Binary> binary);

  [[nodiscard]] const std::shared_ptr<const Binary>& binary() const { return binary_; }
  [[nodiscard]] const ElfFile& image() const { return binary_->image(); }
  [[nodiscard]] const SymbolTable& symbols() const { return binary_->symbols(); }

  [[nodiscard]] bool is_static() const { return is_static_; }
  [[nodiscard]] bool uses_glibc() const;
  // Those of the functions that it imports or, if it is static, holds.
  [[nodiscard]] std::vector<std::string_view> used_among(std::initializer_list<std::string_view> functions) const;
  [[nodiscard]] bool is_linked_for_profiling() const;
  [[nodiscard]] bool is_compiled_for_profiling() const;
  // Whether it starts the profiler itself, with any range that it likes.
  [[nodiscard]] bool chooses_its_range() const;
  // The value of `etext`, or what that can be if the symbol was stripped.
  [[nodiscard]] std::vector<Address> text_ends() const;
  // Instructions start at multiples of this.
  [[nodiscard]] std::uint64_t code_alignment() const;

  [[nodiscard]] bool can_decode() const { return can_decode_; }
  [[nodiscard]] KnownCall target_of(const Transfer& transfer) const;
  // The call that returns to this address, if there is one.
  [[nodiscard]] std::optional<KnownCall> call_before(Address return_address) const;
  // False only if it is certain that the function does not call mcount.
  [[nodiscard]] bool may_count_calls(const Symbol& function) const;

 private:
  std::shared_ptr<const Binary> binary_;
  bool is_static_;
  bool can_decode_;
};

}  // namespace proflens::gmon
