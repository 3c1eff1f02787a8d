#include "common/sim/device/graph.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "common/sim/device/capture.hpp"
#include "common/sim/device/graph_memory.hpp"
#include "common/sim/device/machine.hpp"

namespace hostside::sim {
namespace {

/// Appends the nodes of a nested graph, which all follow `after`. Gives `after` and their indices.
std::vector<std::size_t> append_child(std::vector<ExecutableGraph::Node>& nodes,
                                      const ExecutableGraph& child,
                                      const std::vector<std::size_t>& after) {
  const std::size_t first = nodes.size();
  std::vector<std::size_t> all = after;
  for (const ExecutableGraph::Node& node : child.nodes) {
    all.push_back(nodes.size());
    nodes.push_back({nullptr, node.work, node.origin, node.context, after, node.child});
    for (const std::size_t index : node.after) nodes.back().after.push_back(first + index);
  }
  return all;
}

/// Null unless the node records an event or waits for one. Fails the call if that is gone.
std::shared_ptr<Event> event_of(const ExecutableGraph::Node& node) {
  const auto* marker = std::get_if<MarkerWork>(&node.work);
  if (marker == nullptr || (marker->records == nullptr && marker->awaits == nullptr))
    return nullptr;
  auto event = machine().events.get(marker->records != nullptr ? marker->records : marker->awaits);
  if (event->shared) unsupported("interprocess events in graphs");
  return event;
}

void link_to_event(const TaskPtr& task, Event& event) {
  if (std::get<MarkerWork>(task->work).records != nullptr) {
    event.recorded = task;
    event.capture.reset();
  } else if (event.recorded) {
    task->after.push_back(event.recorded);
  }
}

}  // namespace

std::shared_ptr<Graph> create_graph() {
  auto graph = std::make_shared<Graph>(Graph{.origin = this_thread().origin});
  machine().graphs.add(graph);
  return graph;
}

std::shared_ptr<Graph> clone_graph(const Graph& graph) {
  auto clone = create_graph();
  std::map<const GraphNode*, GraphNode*> twin;
  for (const auto& node : graph.nodes) {
    twin[node.get()] = &add_node(*clone, node->work, node->context, node->after);
    clone->nodes.back()->origin = node->origin;
    clone->nodes.back()->child = node->child;
    clone->nodes.back()->cloned_from = node->handle;
  }
  for (const auto& node : clone->nodes) {
    for (GraphNode*& earlier : node->after) earlier = twin[earlier];
  }
  return clone;
}

void destroy_graph(Graph& graph) {
  for (const auto& node : graph.nodes) machine().graph_nodes.remove(node->handle);
  machine().graphs.remove(graph.handle);
}

GraphNode& add_node(Graph& graph, Work work, Context* context, std::vector<GraphNode*> after) {
  const auto& node =
      graph.nodes.emplace_back(std::make_shared<GraphNode>(GraphNode{.graph = &graph,
                                                                     .work = std::move(work),
                                                                     .origin = this_thread().origin,
                                                                     .context = context,
                                                                     .after = std::move(after)}));
  machine().graph_nodes.add(node);
  return *node;
}

void destroy_node(GraphNode& node) {
  Graph& graph = *node.graph;
  for (const auto& other : graph.nodes) std::erase(other->after, &node);
  machine().graph_nodes.remove(node.handle);
  graph.nodes.erase(std::ranges::find(graph.nodes, &node, &std::shared_ptr<GraphNode>::get));
}

std::vector<ExecutableGraph::Node> snapshot(const Graph& graph) {
  std::vector<ExecutableGraph::Node> nodes;
  std::map<const void*, std::size_t> placed;
  while (placed.size() < graph.nodes.size()) {
    const std::size_t before = nodes.size();
    for (const auto& node : graph.nodes) {
      const auto is_placed = [&](const GraphNode* other) { return placed.contains(other); };
      if (is_placed(node.get()) || !std::ranges::all_of(node->after, is_placed)) continue;
      std::vector<std::size_t> after;
      for (const GraphNode* earlier : node->after) after.push_back(placed[earlier]);
      if (node->child) after = append_child(nodes, *node->child, after);
      placed[node.get()] = nodes.size();
      nodes.push_back(
          {node->handle, node->work, node->origin, node->context, std::move(after), node->child});
    }
    require(nodes.size() > before, "the graph's dependencies form a cycle");
  }
  return nodes;
}

void reserve_for(ExecutableGraph& executable) {
  for (ExecutableGraph::Node& node : executable.nodes) {
    if (auto* kernel = std::get_if<KernelWork>(&node.work)) reserve_for(*kernel, *node.context);
  }
}

void launch(ExecutableGraph& executable, Stream& stream) {
  forbid_during_capture(stream);
  forbid_legacy_stream_during_capture(stream);
  reserve_for(executable);
  std::vector<std::shared_ptr<Event>> events(executable.nodes.size());
  std::ranges::transform(executable.nodes, events.begin(), event_of);
  account_for_launch(executable);
  tell_expense(executable.last_launch ? Expense::launch_graph : Expense::upload_graph,
               executable.nodes.size());
  std::vector<TaskPtr> earlier;
  if (executable.last_launch) earlier.push_back(executable.last_launch);
  const TaskPtr start = submit(stream, MarkerWork{.takes_room = false}, earlier);

  std::vector<TaskPtr> tasks;
  for (ExecutableGraph::Node& node : executable.nodes) {
    auto task = std::make_shared<Task>(
        Task{.work = node.enabled ? node.work : MarkerWork{},
             .origin = node.origin,
             .context = node.context != nullptr ? node.context : stream.context,
             .stream = stream.handle,
             .from_graph = true,
             .after = {start}});
    for (const std::size_t index : node.after) task->after.push_back(tasks[index]);
    if (const auto& event = events[tasks.size()]) link_to_event(task, *event);
    queue_on(node.timeline, task);
    tasks.push_back(std::move(task));
  }
  executable.last_launch = submit(stream, MarkerWork{}, tasks);
  await_if_launches_block(executable.last_launch);
}

}  // namespace hostside::sim
