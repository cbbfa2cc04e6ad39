#include "symbolize/cpp_names.h"

#include <llvm/Demangle/ItaniumDemangle.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>
#include <memory_resource>
#include <vector>

#include "support/input_limits.h"

namespace proflens {
namespace {

using namespace llvm::itanium_demangle;

// A name can refer to its own earlier parts, so 200 bytes can stand for terabytes. In front of each node, this
// allocator notes roughly how long its text will be.
class MeasuringArena {
 public:
  template <class Kind, class... Arguments>
  Kind* makeNode(Arguments&&... arguments) {
    const std::uint64_t length = std::min<std::uint64_t>(measure<Kind>(arguments...), UINT32_MAX);
    auto* memory = static_cast<std::byte*>(memory_.allocate(note_size + sizeof(Kind), note_size));
    std::memcpy(memory, &length, sizeof length);
    auto* node = new (memory + note_size) Kind(std::forward<Arguments>(arguments)...);
    if constexpr (std::is_same_v<Kind, ForwardTemplateReference>) forward_references_.push_back(node);
    return node;
  }
  void* allocateNodeArray(std::size_t count) { return memory_.allocate((count + 1) * sizeof(void*)); }
  void reset() {}

  // A forward reference, and the packs that it leads to, were unknown when the nodes around it were measured.
  [[nodiscard]] bool is_modest(const Node* root) const {
    double length = static_cast<double>(length_of(root)) * std::pow(largest_pack_, unsure_expansions_);
    for (const ForwardTemplateReference* reference : forward_references_)
      length *= static_cast<double>(1 + length_of(reference->Ref));
    return length <= limits::name_bytes;
  }

 private:
  static constexpr std::size_t note_size = alignof(std::max_align_t);

  // A pack prints one element at a time, and an expansion repeats its pattern for each.
  template <class Kind, class... Arguments>
  std::uint64_t measure(const Arguments&... arguments) {
    std::uint64_t length = 0;
    if constexpr (std::is_same_v<Kind, ParameterPack>) {
      const NodeArray elements(arguments...);
      largest_pack_ = std::max<std::uint64_t>(largest_pack_, elements.size());
      for (const Node* element : elements) length = std::max(length, length_of(element));
    } else {
      length = (length + ... + length_of(arguments));
    }
    if constexpr (std::is_same_v<Kind, ParameterPackExpansion> || std::is_same_v<Kind, SizeofParamPackExpr> ||
                  std::is_same_v<Kind, FoldExpr>) {
      length *= largest_pack_;
      if (!forward_references_.empty()) ++unsure_expansions_;
    }
    return 1 + length;
  }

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

  std::uint64_t largest_pack_ = 1;
  int unsure_expansions_ = 0;
  std::vector<const ForwardTemplateReference*> forward_references_;
  alignas(std::max_align_t) std::byte first_block_[8192];
  std::pmr::monotonic_buffer_resource memory_{first_block_, sizeof first_block_};
};

class Parser : public AbstractManglingParser<Parser, MeasuringArena> {
 public:
  Parser(std::string_view symbol, bool gcc_dialect)
      : AbstractManglingParser(symbol.data(), symbol.data() + symbol.size()), gcc_dialect_(gcc_dialect) {}

  // GCC writes a dependent name, such as the is_same<A, B>::value of an enable_if, as "sr", any type and a member.
  Node* parseUnresolvedName(bool global) {
    if (!gcc_dialect_ || !consumeIf("sr")) return AbstractManglingParser::parseUnresolvedName(global);
    Node* type = parseType();
    Node* member = type ? parseBaseUnresolvedName() : nullptr;
    return member ? make<QualifiedName>(type, member) : nullptr;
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
    if (!parser.ASTAllocator.is_modest(root)) break;
    OutputBuffer text;
    root->print(text);
    const std::unique_ptr<char, void (*)(void*)> owned(text.getBuffer(), std::free);
    if (text.getCurrentPosition() <= limits::name_bytes) return std::string(std::string_view(text));
  }
  return std::nullopt;
}

}  // namespace proflens
