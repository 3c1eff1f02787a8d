#pragma once

/// @file
/// Record a stream's work once, and replay it with one call:
///
///     hostside::ExecutableGraph frame(hostside::Graph::capture(stream.get(), [&] {
///       for (int i = 0; i < 100; ++i) step<<<blocks, threads, 0, stream.get()>>>(state.data());
///     }));
///     frame.launch(stream.get());
///
/// A graph stores addresses, but does not own the memory. CUDA's graphs are not thread-safe. So
/// only one thread at a time may use one of these objects, even through a const member.

#include <cuda_runtime_api.h>

#include <concepts>
#include <cstddef>
#include <utility>

#include "common/cuda/check.hpp"

namespace hostside {

/// Owns a description of work: nodes, and the order between them. ExecutableGraph runs it.
class Graph {
 public:
  Graph() = default;

  /// Takes ownership of `graph`, such as a graph that you built node by node.
  explicit Graph(cudaGraph_t graph) noexcept : graph_(graph) {}

  /// Calls `queue_work`, and records the work that it queues in `stream`. Also records the work in
  /// streams that fork from `stream` and join it again. None of this work runs. The capture is
  /// always ended, even after an exception.
  ///
  /// In the default mode, other threads may still allocate memory and wait for their own streams.
  /// @throws CudaError if the capture fails, or whatever `queue_work` throws.
  template <std::invocable QueueWork>
  [[nodiscard]] static Graph capture(
      cudaStream_t stream, QueueWork&& queue_work,
      cudaStreamCaptureMode mode = cudaStreamCaptureModeThreadLocal) {
    HOSTSIDE_CHECK(cudaStreamBeginCapture(stream, mode));
    cudaGraph_t graph = nullptr;
    try {
      std::forward<QueueWork>(queue_work)();
    } catch (...) {
      // Ending an invalid capture gives a second error. Reporting that one would hide the cause.
      const cudaError_t status = cudaStreamEndCapture(stream, &graph);
      if (status == cudaSuccess) {
        HOSTSIDE_WARN(cudaGraphDestroy(graph));
      } else {
        detail::mark_reported(status);
      }
      throw;
    }
    HOSTSIDE_CHECK(cudaStreamEndCapture(stream, &graph));
    return Graph(graph);
  }

  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  /// Leaves `other` empty.
  Graph(Graph&& other) noexcept { swap(other); }

  /// Destroys the old graph, and leaves `other` empty.
  Graph& operator=(Graph&& other) noexcept {
    Graph(std::move(other)).swap(*this);
    return *this;
  }

  ~Graph() {
    if (graph_ != nullptr) HOSTSIDE_WARN(cudaGraphDestroy(graph_));
  }

  /// If there are fewer nodes than you queued, some work was not captured.
  /// @throws CudaError if empty.
  [[nodiscard]] std::size_t node_count() const {
    std::size_t count = 0;
    HOSTSIDE_CHECK(cudaGraphGetNodes(graph_, nullptr, &count));
    return count;
  }

  /// The handle is also a `CUgraph`. Null if empty.
  [[nodiscard]] cudaGraph_t get() const noexcept { return graph_; }

  void swap(Graph& other) noexcept { std::swap(graph_, other.graph_); }

 private:
  cudaGraph_t graph_ = nullptr;
};

/// Owns a graph that is ready to launch. Destroy this object before the context in which it was
/// created.
class ExecutableGraph {
 public:
  ExecutableGraph() = default;

  /// Instantiates `graph`, which is slow. This object has its own copy, so you may then change or
  /// destroy `graph`.
  /// @throws CudaError
  explicit ExecutableGraph(const Graph& graph) {
    HOSTSIDE_CHECK(cudaGraphInstantiate(&executable_, graph.get(), 0));
  }

  ExecutableGraph(const ExecutableGraph&) = delete;
  ExecutableGraph& operator=(const ExecutableGraph&) = delete;

  /// Leaves `other` empty.
  ExecutableGraph(ExecutableGraph&& other) noexcept { swap(other); }

  /// Destroys the old graph, and leaves `other` empty.
  ExecutableGraph& operator=(ExecutableGraph&& other) noexcept {
    ExecutableGraph(std::move(other)).swap(*this);
    return *this;
  }

  /// Does not wait. Launches that are already queued still run, and still need their memory.
  ~ExecutableGraph() {
    if (executable_ != nullptr) HOSTSIDE_WARN(cudaGraphExecDestroy(executable_));
  }

  /// Queues all work of the graph in `stream`. Launches of one executable graph run one after
  /// another, even in different streams.
  /// @throws CudaError
  void launch(cudaStream_t stream) const { HOSTSIDE_CHECK(cudaGraphLaunch(executable_, stream)); }

  /// Uses the parameters of `graph` for later launches, without instantiating. Returns false, and
  /// leaves no last error, if this object is empty or CUDA refuses the update. CUDA refuses a graph
  /// with different nodes or edges.
  /// @throws CudaError for any other failure.
  [[nodiscard]] bool try_update(const Graph& graph) {
    if (executable_ == nullptr) return false;
    cudaGraphExecUpdateResultInfo info{};
    const cudaError_t status = cudaGraphExecUpdate(executable_, graph.get(), &info);
    if (status == cudaErrorGraphExecUpdateFailure) {
      detail::mark_reported(status);
      return false;
    }
    detail::throw_on_error(status, "cudaGraphExecUpdate", __FILE__, __LINE__);
    return true;
  }

  /// Makes later launches run `graph`. Uses an update if CUDA allows it, and otherwise instantiates
  /// `graph`.
  /// @throws CudaError
  void assign(const Graph& graph) {
    if (!try_update(graph)) *this = ExecutableGraph(graph);
  }

  /// The handle is also a `CUgraphExec`. Null if empty.
  [[nodiscard]] cudaGraphExec_t get() const noexcept { return executable_; }

  void swap(ExecutableGraph& other) noexcept { std::swap(executable_, other.executable_); }

 private:
  cudaGraphExec_t executable_ = nullptr;
};

}  // namespace hostside
