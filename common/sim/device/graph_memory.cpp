#include "common/sim/device/graph_memory.hpp"

#include <algorithm>

#include "common/sim/device/machine.hpp"

namespace hostside::sim {
namespace {

bool is_live(const Allocation& allocation) {
  return !allocation.awaits_first_launch && !allocation.free_queued;
}

template <typename Kind>
bool has_node_for(const Graph& graph, std::uintptr_t address) {
  return std::ranges::any_of(graph.nodes, [&](const auto& node) {
    const auto* work = std::get_if<Kind>(&node->work);
    return work != nullptr && work->address == address;
  });
}

void reserve_for_graphs(CUdevice ordinal) {
  Device& device = machine().device(ordinal);
  device.graph_bytes = std::max(device.graph_bytes, live_graph_bytes(ordinal));
  device.graph_bytes_used_peak = std::max(device.graph_bytes_used_peak, device.graph_bytes);
  device.graph_bytes_reserved_peak = std::max(device.graph_bytes_reserved_peak, device.graph_bytes);
}

}  // namespace

GraphMemory::~GraphMemory() {
  // Live memory outlasts its graph, and the program frees it like any other.
  if (is_live(*allocation)) return;
  machine().memory.free(*allocation, allocation->free_queued.value_or(allocation->origin), 0);
}

std::shared_ptr<GraphMemory> give_to_graph(const std::shared_ptr<Allocation>& allocation) {
  auto memory = std::make_shared<GraphMemory>(allocation);
  allocation->of_graph = memory;
  allocation->awaits_first_launch = true;
  return memory;
}

bool has_memory_nodes(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, [](const auto& node) {
    return std::holds_alternative<AllocateWork>(node->work) ||
           std::holds_alternative<FreeWork>(node->work);
  });
}

FreeWork free_in_graph(const Graph& graph, std::uintptr_t address) {
  const auto allocation = machine().memory.find(address);
  require(allocation && !allocation->of_graph.expired() && allocation->offset_of(address) == 0,
          "a graph can free only memory that a graph allocated");
  for (const Graph& other : machine().graphs) {
    if (!has_node_for<FreeWork>(other, address)) continue;
    require(&other != &graph && !has_node_for<AllocateWork>(other, address) &&
                !has_node_for<AllocateWork>(graph, address),
            "another node frees that memory");
  }
  return {address, allocation->of_graph.lock()};
}

std::size_t live_graph_bytes(CUdevice device) {
  std::size_t bytes = 0;
  for (const auto& memory : machine().memory.all()) {
    const bool is_of_graph = memory->stream_ordered && memory->pool == nullptr;
    if (is_of_graph && is_live(*memory) && memory->context->device == device) bytes += memory->size;
  }
  return bytes;
}

void account_for_launch(const ExecutableGraph& executable) {
  const bool frees_first =
      (executable.flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH) != 0;
  for (const ExecutableGraph::Node& node : executable.nodes) {
    const auto* work = std::get_if<AllocateWork>(&node.work);
    require(work == nullptr || frees_first || !is_live(*work->of_graph->allocation),
            "the memory that the graph allocated at its last launch has not been freed");
  }
  for (const ExecutableGraph::Node& node : executable.nodes) {
    if (const auto* work = std::get_if<AllocateWork>(&node.work)) {
      work->of_graph->allocation->awaits_first_launch = false;
      machine().memory.set_free_queued(*work->of_graph->allocation, std::nullopt);
      reserve_for_graphs(work->of_graph->allocation->context->device);
    } else if (const auto* free = std::get_if<FreeWork>(&node.work)) {
      machine().memory.set_free_queued(*free->of_graph->allocation, node.origin);
    }
  }
}

}  // namespace hostside::sim
