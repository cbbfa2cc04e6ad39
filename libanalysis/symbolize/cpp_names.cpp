#include "symbolize/cpp_names.h"

#include <llvm/Demangle/ItaniumDemangle.h>

#include <cstring>
#include <memory>
#include <memory_resource>

#include "support/input_limits.h"

namespace proflens {
namespace {

using llvm::itanium_demangle::Node;
using llvm::itanium_demangle::NodeArray;

// A name can refer to its own earlier parts, so 200 bytes can stand for terabytes. In front of each node, this
// allocator notes roughly how long its text will be.
class MeasuringArena {
 public:
  template <class Kind, class... Arguments>
  Kind* makeNode(Arguments&&... arguments) {
    const std::uint64_t length = std::min<std::uint64_t>((1 + ... + length_of(arguments)), UINT32_MAX);
    auto* memory = static_cast<std::byte*>(memory_.allocate(note_size + sizeof(Kind), note_size));
    std::memcpy(memory, &length, sizeof length);
    return new (memory + note_size) Kind(std::forward<Arguments>(arguments)...);
  }
  void* allocateNodeArray(std::size_t count) { return memory_.allocate((count + 1) * sizeof(void*)); }
  void reset() {}

  template <class Part>
  static std::uint64_t length_of(const Part& part) {
    std::uint64_t length = 0;
    if constexpr (std::is_convertible_v<Part, const Node*>) {
      const Node* node = part;
      if (node) std::memcpy(&length, reinterpret_cast<const std::byte*>(node) - note_size, sizeof length);
    } else if constexpr (std::is_same_v<Part, NodeArray>) {
      for (const Node* element : part) length += length_of(element);
    } else if constexpr (std::is_same_v<Part, std::string_view>) {
      length = part.size();
    }
    return length;
  }

 private:
  static constexpr std::size_t note_size = alignof(std::max_align_t);

  alignas(std::max_align_t) std::byte first_block_[8192];
  std::pmr::monotonic_buffer_resource memory_{first_block_, sizeof first_block_};
};

class Parser : public llvm::itanium_demangle::AbstractManglingParser<Parser, MeasuringArena> {
 public:
  Parser(std::string_view symbol, bool gcc_dialect)
      : AbstractManglingParser(symbol.data(), symbol.data() + symbol.size()), gcc_dialect_(gcc_dialect) {}

  // GCC writes a dependent name, such as the is_same<A, B>::value of an enable_if, as "sr", any type and a member.
  Node* parseUnresolvedName(bool global) {
    if (!gcc_dialect_ || !consumeIf("sr")) return AbstractManglingParser::parseUnresolvedName(global);
    Node* type = parseType();
    Node* member = type ? parseBaseUnresolvedName() : nullptr;
    return member ? make<llvm::itanium_demangle::QualifiedName>(type, member) : nullptr;
  }

  Node* parseType() {
    return nested([&] { return AbstractManglingParser::parseType(); });
  }
  Node* parseExpr() {
    return nested([&] { return AbstractManglingParser::parseExpr(); });
  }

 private:
  static constexpr int deepest_nesting = 512;

  template <class Parse>
  Node* nested(Parse parse_inner) {
    Node* node = ++depth_ <= deepest_nesting ? parse_inner() : nullptr;
    --depth_;
    return node;
  }

  bool gcc_dialect_;
  int depth_ = 0;
};

}  // namespace

std::optional<std::string> demangle_cpp(std::string_view symbol) {
  for (const bool gcc_dialect : {false, true}) {
    Parser parser(symbol, gcc_dialect);
    const Node* root = parser.parse();
    if (!root) continue;
    if (MeasuringArena::length_of(root) > limits::name_bytes) break;
    llvm::itanium_demangle::OutputBuffer text;
    root->print(text);
    const std::unique_ptr<char, void (*)(void*)> owned(text.getBuffer(), std::free);
    return std::string(std::string_view(text));
  }
  return std::nullopt;
}

}  // namespace proflens
