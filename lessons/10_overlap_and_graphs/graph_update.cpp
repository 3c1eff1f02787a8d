// Fix this code. Each step of a simulation reads one buffer and writes another. Then the two
// buffers are swapped. The step was changed into a graph, which made it much faster. But now the
// simulation repeats its first step again and again.

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>
#include <utility>

#include "common/cuda/check.hpp"

/// Queues kernels in `stream` that read the state in `from`, and write the next state to `to`. It
/// does not throw.
using Step = std::function<void(const int* from, int* to, cudaStream_t stream)>;

struct Destroy {
  void operator()(cudaGraph_t graph) const { HOSTSIDE_WARN(cudaGraphDestroy(graph)); }
  void operator()(cudaGraphExec_t graph) const { HOSTSIDE_WARN(cudaGraphExecDestroy(graph)); }
};
using Graph = std::unique_ptr<CUgraph_st, Destroy>;
using Executable = std::unique_ptr<CUgraphExec_st, Destroy>;

/// Instantiating is slow. Instantiate at most twice at the start, and at most twice each time that
/// the step's shape changes. (The shape is the kinds of nodes in a graph, and its edges.)
class Stepper {
 public:
  Stepper(int* current, int* next, cudaStream_t stream, const Step& step)
      : current_(current), next_(next), stream_(stream) {
    set_step(step);
  }

  /// Later calls of `advance` use this step. It may have the same shape as the previous step, with
  /// other values. It may also have another shape. Both cases are normal, so they must leave no
  /// error in the last-error slot.
  void set_step(const Step& step) {
    // Prepare here, because `advance` is called much more often.
    prepare(executable_, step, current_, next_);
  }

  /// Queues one step in the stream, and does not wait for it. This function must be fast: it makes
  /// one graph launch. It does not call the step, and does not capture, update or instantiate.
  void advance() {
    HOSTSIDE_CHECK(cudaGraphLaunch(executable_.get(), stream_));
    // TODO: the next step must read what this step wrote (about 3 lines, not all of them here).
    std::swap(current_, next_);
  }

  /// The buffer that holds the state after the queued steps have run.
  [[nodiscard]] const int* current() const { return current_; }

 private:
  void prepare(Executable& executable, const Step& step, const int* from, int* to) {
    cudaGraph_t captured = nullptr;
    HOSTSIDE_CHECK(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal));
    step(from, to, stream_);
    HOSTSIDE_CHECK(cudaStreamEndCapture(stream_, &captured));
    const Graph graph(captured);

    // TODO: a step that has only new values must not cause an instantiation (about 7 lines).
    cudaGraphExec_t fresh = nullptr;
    HOSTSIDE_CHECK(cudaGraphInstantiate(&fresh, graph.get(), 0));
    executable.reset(fresh);
  }

  int* current_;
  int* next_;
  cudaStream_t stream_;
  Executable executable_;
};
