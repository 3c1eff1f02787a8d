#include "tests/lessons/10_overlap_and_graphs/graph_checks.hpp"

#include <algorithm>

namespace hostside::grading {
namespace {

Where first_failed_call(const Where& fallback) {
  if (!on_simulator()) return fallback;
  for (const sim::Call& call : answer_calls()) {
    if (call.result != CUDA_SUCCESS) return call;
  }
  return fallback;
}

}  // namespace

Affine random_affine() { return {random_between(3U, 999U) | 1U, random_between(1U, 99'999U)}; }

std::vector<int> random_ints(std::size_t count) { return random_values(count, -99'999, 99'999); }

void expect_no_error(const std::function<void()>& action, const Where& at) {
  expect_no_error(error_of(action), at);
}

std::vector<sim::Call> instantiations() {
  std::vector<sim::Call> calls = simulator().calls();
  std::erase_if(calls,
                [](const sim::Call& call) { return !is_answer_call(call, instantiation_calls); });
  return calls;
}

Mistake waited_for_the_device(const Where& at) {
  return {.rule = "waited-for-device",
          .message = "waited for queued work instead of returning",
          .why =
              "This call must only queue its work. While the host waits, it cannot queue more "
              "work, so the device becomes idle.",
          .at = at};
}

std::size_t operations_so_far() { return on_simulator() ? answer_operations().size() : 0; }

void expect_nothing_escaped(std::size_t earlier) {
  if (!can_check("that no work runs during the capture")) return;
  const auto operations = answer_operations();
  for (const sim::Operation& operation : std::span(operations).subspan(earlier)) {
    expect(operation.kind == sim::Operation::Kind::marker,
           {.rule = "escaped-capture",
            .message = "this work was queued to run now, and not stored in a graph",
            .why = "A capture stores only the work in its own streams. Other work runs once, now, "
                   "and is missing from every replay.",
            .at = operation});
  }
}

void expect_kernels_from_graph() {
  if (!can_check("that the kernels are launched as a graph")) return;
  for (const sim::Operation& kernel : answer_operations(sim::Operation::Kind::kernel)) {
    expect(
        kernel.from_graph,
        {.rule = "not-from-graph",
         .message = "a kernel was launched by itself here, and not as part of a graph",
         .why =
             "Each launch costs the host some microseconds. A whole graph needs only one launch.",
         .at = kernel});
  }
}

void expect_graph_held(std::size_t earlier, const char* call) {
  if (!can_check("that the graph is launched in the caller's stream")) return;
  settle();
  const auto kernels = answer_operations(sim::Operation::Kind::kernel);
  for (std::size_t i = earlier; i < kernels.size(); ++i) {
    expect(!kernels[i].finished,
           {.rule = "wrong-stream",
            .message = fmt::format(
                "the graph did not wait for earlier work in the stream that {} must use", call),
            .why = "A graph does not remember the stream from which it was captured. It runs in "
                   "the stream that you give to the launch.",
            .at = last_call({"cuGraphLaunch"}, call)});
  }
}

CUgraphExec capture_answer(CUstream stream, const std::function<void()>& queue_work,
                           const Where& at) {
  const std::size_t earlier = operations_so_far();
  must(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  const std::string error = error_of(queue_work);
  CUgraph graph = nullptr;
  const CUresult ended = cuStreamEndCapture(stream, &graph);
  expect_nothing_escaped(earlier);
  expect(!error.empty() || ended != CUDA_ERROR_STREAM_CAPTURE_UNJOINED,
         {.rule = "capture-unjoined",
          .message = "the capture ended with work in a side stream that nothing waits for",
          .why = "Every stream that forks from a capture must be joined to it again.",
          .at = at});
  expect(error.empty() && ended == CUDA_SUCCESS,
         {.rule = "capture-spoiled",
          .message = "the capture failed with " + (error.empty() ? name_of(ended) : error),
          .why = "Captured work is not running. So the host cannot wait for it or query it, and it "
                 "cannot be ordered with work outside the graph.",
          .at = first_failed_call(at)});
  CUgraphExec executable = nullptr;
  must(cuGraphInstantiate(&executable, graph, 0));
  return executable;
}

}  // namespace hostside::grading
