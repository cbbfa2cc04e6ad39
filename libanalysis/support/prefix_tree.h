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
  // It repeats the node's parent and label, so that a look-up misses the cache once.
  struct Slot {
    NodeId parent;
    std::uint32_t label = 0;
    NodeId node;
  };

  // The slot that has the pair, or else the free one for it.
  Slot& slot_for(NodeId parent, std::uint32_t label) {
    const std::uint64_t key = std::uint64_t{parent.index()} << 32 | label;
    for (std::size_t at = (key ^ key >> 29) * 0x9e3779b97f4a7c15 >> hash_shift_;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (!slot.node || (slot.parent == parent && slot.label == label)) return slot;
    }
  }

  NodeId hashed_child(NodeId parent, Label label) {
    if (2 * used_slots_ >= slots_.size()) grow();
    Slot& slot = slot_for(parent, std::bit_cast<std::uint32_t>(label));
    if (slot.node) return slot.node;
    ++used_slots_;
    slot = {parent, std::bit_cast<std::uint32_t>(label), nodes_.add({parent, label, {}})};
    return slot.node;
  }

  // The top bits of the hash pick the slot, so this reads and writes in order.
  void grow() {
    const std::vector<Slot> old =
        std::exchange(slots_, std::vector<Slot>(std::max<std::size_t>(64, 2 * slots_.size())));
    hash_shift_ = 64 - std::countr_zero(slots_.size());
    for (const Slot& slot : old) {
      if (slot.node) slot_for(slot.parent, slot.label) = slot;
    }
  }

  IdVector<NodeId, Node> nodes_;
  std::vector<Slot> slots_;
  std::size_t used_slots_ = 0;
  int hash_shift_ = 0;
};

}  // namespace proflens
