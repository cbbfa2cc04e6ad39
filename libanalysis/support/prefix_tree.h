// prefix_tree.h: paths interned as (parent, label) pairs, the form of every stack table and call tree.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "support/id.h"

namespace proflens {

// A forest in which parents precede their children. A Label is any four-byte value.
template <class NodeId, class Label>
class PrefixTree {
 public:
  // Finds or adds a node. A root has no parent.
  NodeId child(NodeId parent, Label label) {
    if (parent) {
      // Most nodes have one child. Keeping it out of the hash table avoids most cache misses.
      const NodeId first = nodes_[parent].first_child;
      if (!first) {
        const NodeId added = nodes_.add({parent, label, {}});
        return nodes_[parent].first_child = added;
      }
      if (nodes_[first].label == label) return first;
    }
    return hashed_child(parent, label);
  }

  // Adds a node with no search, so it may have a twin. child() will not find it.
  NodeId add_unshared(NodeId parent, Label label) { return nodes_.add({parent, label, {}}); }

  [[nodiscard]] NodeId parent(NodeId node) const { return nodes_[node].parent; }
  [[nodiscard]] Label label(NodeId node) const { return nodes_[node].label; }

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] bool contains(NodeId node) const { return nodes_.contains(node); }
  [[nodiscard]] IdRange<NodeId> ids() const { return nodes_.ids(); }
  void reserve(std::size_t nodes) { nodes_.reserve(nodes); }

  // Replaces `labels` with those from the root down to `node`.
  void path_to(NodeId node, std::vector<Label>& labels) const {
    labels.clear();
    for (; node; node = parent(node)) labels.push_back(label(node));
    std::reverse(labels.begin(), labels.end());
  }

 private:
  struct Node {
    NodeId parent;
    Label label;
    NodeId first_child;
  };
  struct Slot {
    std::uint32_t hash = 0;
    NodeId node;
  };

  NodeId hashed_child(NodeId parent, Label label) {
    if (2 * used_slots_ >= slots_.size()) grow();
    const std::uint64_t key = std::uint64_t{parent.index()} << 32 | std::bit_cast<std::uint32_t>(label);
    const auto hash = static_cast<std::uint32_t>((key ^ key >> 29) * 0x9e3779b97f4a7c15 >> 32);
    for (std::size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (!slot.node) {
        ++used_slots_;
        slot = {hash, nodes_.add({parent, label, {}})};
        return slot.node;
      }
      if (slot.hash == hash && nodes_[slot.node].parent == parent && nodes_[slot.node].label == label) return slot.node;
    }
  }

  void grow() {
    std::vector<Slot> larger(std::max<std::size_t>(64, 2 * slots_.size()));
    for (const Slot& slot : slots_) {
      if (!slot.node) continue;
      std::size_t at = slot.hash;
      while (larger[at & (larger.size() - 1)].node) ++at;
      larger[at & (larger.size() - 1)] = slot;
    }
    slots_ = std::move(larger);
  }

  IdVector<NodeId, Node> nodes_;
  std::vector<Slot> slots_;
  std::size_t used_slots_ = 0;
};

}  // namespace proflens
