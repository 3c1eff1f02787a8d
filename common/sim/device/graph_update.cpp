#include "common/sim/device/graph_update.hpp"

#include <fmt/format.h>

#include <map>

#include "common/sim/device/failure.hpp"

namespace hostside::sim {
namespace {

bool moves_to_another_context(const Rows& old, const Rows& fresh) {
  return old.owner != nullptr && fresh.owner != nullptr && old.owner != fresh.owner;
}

const char* obstacle_to_copy(const CopyWork& old, const CopyWork& fresh) {
  if (moves_to_another_context(old.to, fresh.to) ||
      moves_to_another_context(old.from, fresh.from)) {
    return "a copy cannot change to memory of another device or context";
  }
  if (old.to.named_device != fresh.to.named_device ||
      old.from.named_device != fresh.from.named_device) {
    return "a copy cannot change its kind, such as from cudaMemcpyHostToDevice to any other";
  }
  const bool same = old.to == fresh.to && old.from == fresh.from && old.width == fresh.width &&
                    old.height == fresh.height;
  if (same || (old.height == 1 && fresh.height == 1)) return nullptr;
  return "a copy can change only if it has one row, both before and after";
}

const char* obstacle_to_fill(const FillWork& old, const FillWork& fresh) {
  if (moves_to_another_context(old.to, fresh.to)) {
    return "a memset cannot change to memory of another device or context";
  }
  const bool same_shape = old.width == fresh.width && old.height == fresh.height &&
                          old.to.pitch == fresh.to.pitch &&
                          old.element_bytes == fresh.element_bytes;
  if (same_shape || (old.height == 1 && fresh.height == 1)) return nullptr;
  return "a memset of several rows can change only its address and its value";
}

/// Pairs nodes as a driver does: the last nodes in the order in which they were made, and then
/// backwards, by the order of each node's dependencies.
class NodePairing {
 public:
  using Node = ExecutableGraph::Node;
  using Indices = std::vector<std::size_t>;

  /// One graph, perhaps a nested one, whose nodes are at `first` and on in the outermost list.
  struct Level {
    const std::vector<Node>& nodes;
    std::size_t first = 0;

    [[nodiscard]] Level nested_in(std::size_t index) const {
      const std::vector<Node>& inner = nodes[index].child->nodes;
      return {inner, first + index - inner.size()};
    }
  };

  NodePairing(const std::vector<Node>& old, const std::vector<Node>& fresh,
              CUgraphExecUpdateResultInfo& info)
      : old_(old), fresh_(fresh), info_(info), partners_(fresh.size()) {
    pair_level({old}, {fresh});
  }

  [[nodiscard]] std::size_t partner_of(std::size_t fresh) const { return partners_[fresh]; }

 private:
  /// Leaves out the nodes of nested graphs, here and below.
  static Indices dependencies(const Level& level, std::size_t index) {
    Indices own;
    for (const std::size_t earlier : level.nodes[index].after) {
      if (level.nodes[earlier].source != nullptr) own.push_back(earlier);
    }
    return own;
  }

  static std::size_t node_count(const Level& level) {
    std::size_t count = 0;
    for (const Node& node : level.nodes) count += node.source != nullptr ? 1 : 0;
    return count;
  }

  static Indices last_nodes(const Level& level) {
    std::map<const void*, std::size_t> by_age;  // A later node has a higher handle.
    for (std::size_t i = 0; i < level.nodes.size(); ++i) {
      if (level.nodes[i].source == nullptr) continue;
      by_age[level.nodes[i].source] = i;
      for (const std::size_t earlier : level.nodes[i].after)
        by_age.erase(level.nodes[earlier].source);
    }
    Indices last;
    last.reserve(by_age.size());
    for (const auto& [handle, index] : by_age) last.push_back(index);
    return last;
  }

  [[noreturn]] void refuse(CUgraphExecUpdateResult result, CUgraphNode node,
                           const std::string& reason, CUgraphNode from = nullptr) {
    info_ = {result, node, from};
    fail(CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE, reason);
  }

  void require_same_count(const char* what, std::size_t old, std::size_t fresh, CUgraphNode node) {
    if (old == fresh) return;
    refuse(
        CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, node,
        fmt::format("the number of {} was {} at instantiation, and is now {}", what, old, fresh));
  }

  void check_pair(const Node& old, const Node& fresh, CUgraphNode node) {
    if (!old.child != !fresh.child || node_type_of(old.work) != node_type_of(fresh.work)) {
      refuse(CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED, node,
             fmt::format("the node from {} would replace one of another type, from {}",
                         fresh.origin.call, old.origin.call));
    }
    if (const char* reason = obstacle_to_change(old.work, fresh.work)) {
      refuse(CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED, node, reason);
    }
    const auto* kernel = std::get_if<KernelWork>(&old.work);
    if (kernel == nullptr) return;
    if (old.context != fresh.context) {
      refuse(CU_GRAPH_EXEC_UPDATE_ERROR_UNSUPPORTED_FUNCTION_CHANGE, node,
             "a kernel node cannot move to another device or context");
    }
    if (kernel->cooperative != std::get<KernelWork>(fresh.work).cooperative) {
      refuse(CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED, node,
             "a cooperative launch cannot replace an ordinary one, nor the reverse");
    }
  }

  void pair_level(const Level& old, const Level& fresh) {
    require_same_count("nodes", node_count(old), node_count(fresh), nullptr);
    const Indices old_last = last_nodes(old);
    Indices left = last_nodes(fresh);
    require_same_count("nodes that nothing follows", old_last.size(), left.size(),
                       left.size() > old_last.size() ? fresh.nodes[left[0]].source : nullptr);

    constexpr std::size_t unpaired = SIZE_MAX;
    Indices partner(fresh.nodes.size(), unpaired);
    for (std::size_t i = 0; i < left.size(); ++i) partner[left[i]] = old_last[i];
    while (!left.empty()) {
      const std::size_t index = left.back();
      left.pop_back();
      const Node& node = fresh.nodes[index];
      const Indices was_after = dependencies(old, partner[index]);
      const Indices after = dependencies(fresh, index);
      require_same_count("a node's dependencies", was_after.size(), after.size(), node.source);
      partners_[fresh.first + index] = old.first + partner[index];
      check_pair(old_[old.first + partner[index]], fresh_[fresh.first + index], node.source);
      if (node.child) pair_level(old.nested_in(partner[index]), fresh.nested_in(index));

      for (std::size_t i = after.size(); i-- > 0;) {
        if (partner[after[i]] == unpaired) {
          partner[after[i]] = was_after[i];
          left.push_back(after[i]);
        } else if (partner[after[i]] != was_after[i]) {
          refuse(CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, node.source,
                 "a node follows other nodes than it did at instantiation, or in another order",
                 fresh.nodes[after[i]].source);
        }
      }
    }
  }

  const std::vector<Node>& old_;
  const std::vector<Node>& fresh_;
  CUgraphExecUpdateResultInfo& info_;
  Indices partners_;
};

}  // namespace

const char* obstacle_to_change(const Work& old, const Work& fresh) {
  if (kind_of(old) != kind_of(fresh)) return "a wait for a value and a write cannot be exchanged";
  if (const auto* copy = std::get_if<CopyWork>(&old)) {
    return obstacle_to_copy(*copy, std::get<CopyWork>(fresh));
  }
  const auto* fill = std::get_if<FillWork>(&old);
  return fill != nullptr ? obstacle_to_fill(*fill, std::get<FillWork>(fresh)) : nullptr;
}

void update(ExecutableGraph& executable, const Graph& graph, CUgraphExecUpdateResultInfo& info) {
  std::vector<ExecutableGraph::Node> fresh = snapshot(graph);
  const NodePairing pairing(executable.nodes, fresh, info);
  for (std::size_t i = 0; i < fresh.size(); ++i) {
    ExecutableGraph::Node& node = executable.nodes[pairing.partner_of(i)];
    node.work = std::move(fresh[i].work);
    node.origin = fresh[i].origin;
  }
  executable.source = graph.handle;
}

}  // namespace hostside::sim
