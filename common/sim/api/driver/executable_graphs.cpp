#include <algorithm>

#include "common/sim/api/driver/driver.hpp"
#include "common/sim/api/driver/node_work.hpp"
#include "common/sim/device/graph_memory.hpp"
#include "common/sim/device/graph_update.hpp"

namespace {

ExecutableGraph::Node& instance_of(CUgraphNode source, CUgraphExec handle) {
  auto& nodes = machine().executable_graphs.get(handle)->nodes;
  // The node's own graph must still exist, as the documentation asks.
  const CUgraphNode live = machine().graph_nodes.get(source)->handle;
  const auto node = std::ranges::find(nodes, live, &ExecutableGraph::Node::source);
  require(node != nodes.end(), "the node is not of the graph that was instantiated");
  return *node;
}

bool& switch_of(ExecutableGraph::Node& node) {
  require(kind_of(node.work) <= Operation::Kind::fill,
          "only a kernel, a copy or a memset can be switched off");
  return node.enabled;
}

template <typename Parameters>
CUresult set_executable_node(const char* name, CUgraphExec handle, CUgraphNode source,
                             const Parameters* parameters) {
  return driver_call(name, [&] {
    ExecutableGraph::Node& node = instance_of(source, handle);
    Work fresh = replacement_for(node.work, parameters);
    require(kind_of(fresh) != Operation::Kind::kernel || node.context == &current_context(),
            "a kernel node cannot move to another device or context");
    if (const char* reason = obstacle_to_change(node.work, fresh))
      fail(CUDA_ERROR_INVALID_VALUE, reason);
    node.work = std::move(fresh);
    node.origin = this_thread().origin;
  });
}

void require_no_other_executable(const Graph& graph, CUgraphExec own) {
  if (!has_memory_nodes(graph)) return;
  for (const ExecutableGraph& executable : machine().executable_graphs) {
    require(executable.handle == own || executable.source != graph.handle,
            "a graph that allocates or frees can have one executable at a time",
            CUDA_ERROR_NOT_SUPPORTED);
  }
}

CUgraphExec make_executable(CUgraph graph, std::uint64_t flags) {
  if ((flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0)
    unsupported("launching graphs from kernels");
  require_known_flags(flags, 2ULL * CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY - 1);
  const auto source = machine().graphs.get(graph);
  forbid_unsafe_call_during_capture();
  require_no_other_executable(*source, nullptr);
  const auto made = std::make_shared<ExecutableGraph>(
      ExecutableGraph{.origin = this_thread().origin,
                      .context = &current_context(),
                      .source = graph,
                      .nodes = snapshot(*source),
                      .flags = flags & ~std::uint64_t{CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD}});
  reserve_for(*made);
  tell_expense(Expense::instantiate_graph, made->nodes.size());
  return machine().executable_graphs.add(made);
}

// There is nothing to upload, but it keeps its place: in the stream, and after the last launch.
void queue_upload(CUgraphExec handle, CUstream stream) {
  const auto executable = machine().executable_graphs.get(handle);
  usable(*executable->context);
  const auto target = find_stream(stream);
  forbid_during_capture(*target);
  std::vector<TaskPtr> earlier;
  if (executable->last_launch) earlier.push_back(executable->last_launch);
  submit(*target, MarkerWork{}, earlier);
}

}  // namespace

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph,
                                     unsigned long long flags) {
  return driver_call(__func__, [&] {
    CUgraphExec& result = output(executable);
    result = make_executable(graph, flags);
  });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return driver_call(__func__, [&] {
    forbid_unsafe_call_during_capture();
    const auto doomed = machine().executable_graphs.get(executable);
    tell_expense(Expense::destroy_graph, doomed->nodes.size());
    machine().executable_graphs.remove(doomed->handle);
  });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return driver_call(__func__, [&] {
    launch(*machine().executable_graphs.get(executable), *find_stream(stream));
  });
}
HOSTSIDE_PER_THREAD_TWIN(cuGraphLaunch, _ptsz)

CUresult cuGraphUpload(CUgraphExec handle, CUstream stream) {
  return driver_call(__func__, [&] { queue_upload(handle, stream); });
}
HOSTSIDE_PER_THREAD_TWIN(cuGraphUpload, _ptsz)

CUresult cuGraphInstantiateWithParams(CUgraphExec* executable, CUgraph graph,
                                      CUDA_GRAPH_INSTANTIATE_PARAMS* parameters) {
  return driver_call(__func__, [&] {
    auto& given = output(parameters);
    given.hErrNode_out = nullptr;
    given.result_out = CUDA_GRAPH_INSTANTIATE_ERROR;
    CUgraphExec& result = output(executable);
    result = make_executable(graph, given.flags);
    if ((given.flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD) != 0) {
      queue_upload(result, given.hUploadStream);
    }
    given.result_out = CUDA_GRAPH_INSTANTIATE_SUCCESS;
  });
}
HOSTSIDE_PER_THREAD_TWIN(cuGraphInstantiateWithParams, _ptsz)

CUresult cuGraphExecUpdate(CUgraphExec executable, CUgraph graph,
                           CUgraphExecUpdateResultInfo* info) {
  return driver_call(__func__, [&] {
    const auto target = machine().executable_graphs.get(executable);
    const auto source = machine().graphs.get(graph);
    CUgraphExecUpdateResultInfo unwanted{};
    set_if_wanted(info, unwanted);
    require_no_other_executable(*source, executable);
    tell_expense(Expense::update_graph, target->nodes.size());
    update(*target, *source, info != nullptr ? *info : unwanted);
  });
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS* parameters) {
  return set_executable_node(__func__, executable, node, parameters);
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_MEMCPY3D* parameters, CUcontext) {
  return set_executable_node(__func__, executable, node, parameters);
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_MEMSET_NODE_PARAMS* parameters, CUcontext) {
  return set_executable_node(__func__, executable, node, parameters);
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                      const CUDA_HOST_NODE_PARAMS* parameters) {
  return set_executable_node(__func__, executable, node, parameters);
}

CUresult cuGraphNodeSetEnabled(CUgraphExec executable, CUgraphNode node, unsigned enabled) {
  return driver_call(__func__, [&] { switch_of(instance_of(node, executable)) = enabled != 0; });
}

CUresult cuGraphNodeGetEnabled(CUgraphExec executable, CUgraphNode node, unsigned* enabled) {
  return driver_call(__func__,
                     [&] { output(enabled) = switch_of(instance_of(node, executable)) ? 1 : 0; });
}

CUresult cuGraphExecGetFlags(CUgraphExec executable, cuuint64_t* flags) {
  return driver_call(__func__,
                     [&] { output(flags) = machine().executable_graphs.get(executable)->flags; });
}
