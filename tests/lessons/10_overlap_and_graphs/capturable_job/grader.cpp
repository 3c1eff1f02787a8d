#include <algorithm>
#include <array>
#include <numeric>

#include "tests/lessons/08_streams/failure_checks.hpp"
#include "tests/lessons/10_overlap_and_graphs/capturable_job/adapter.hpp"
#include "tests/lessons/10_overlap_and_graphs/graph_checks.hpp"

namespace hostside::grading::capturable_job_grader {
namespace {

using exercises::capturable_job::Arrays;
using exercises::capturable_job::Calls;

std::vector<int> some_samples(int size) { return random_values(size, 1, 999); }

int* device_ints(int size) { return DeviceArray<int>(some_samples(size)).data(); }

Arrays new_arrays(int size = random_between(515, 760)) {
  return {size,
          pinned_copy(some_samples(size)).data(),
          pinned_copy<int>({random_between(2, 9)}).data(),
          pinned_copy<int>({-1}).data(),
          device_ints(size),
          device_ints(1),
          device_ints(1)};
}

int total_of(const Arrays& arrays) {
  return std::accumulate(arrays.samples, arrays.samples + arrays.size, 0) * *arrays.gain;
}

CUgraphExec capture(const Calls& calls, const Arrays& arrays, CUstream stream) {
  return capture_answer(stream, [&] { calls.queue(arrays, stream); }, "queue_job");
}

int replay(CUgraphExec graph, const Arrays& arrays, CUstream stream) {
  *arrays.total = -1;
  must(cuGraphLaunch(graph, stream));
  must(cuStreamSynchronize(stream));
  return *arrays.total;
}

void expect_replays_follow_samples(const Calls& calls, unsigned stream_flags) {
  const Arrays arrays = new_arrays();
  CUstream stream = new_stream(stream_flags);
  CUgraphExec graph = capture(calls, arrays, stream);
  for (int round = 1; round <= 3; ++round) {
    std::ranges::copy(some_samples(arrays.size), arrays.samples);
    const int total = replay(graph, arrays, stream);
    expect(total == total_of(arrays),
           {.rule = "wrong-result",
            .message =
                fmt::format("replay {} gave a total of {}, not {}", round, total, total_of(arrays)),
            .why = "A replay runs only the nodes of the graph. Your host code does not run again. "
                   "Device memory still has the values from the previous replay.",
            .at = "queue_job"});
  }
}

}  // namespace

GRADE(capturable_job, "puts all of its work in the graph", "what-a-graph-remembers") {
  on_each_device([&] { expect_replays_follow_samples(answer(), CU_STREAM_NON_BLOCKING); });
}

GRADE(capturable_job, "can be captured from a blocking stream too", "what-a-graph-remembers") {
  use_primary_context();
  expect_replays_follow_samples(answer(), CU_STREAM_DEFAULT);
}

GRADE(capturable_job, "uses the gain of each replay", "what-a-graph-remembers") {
  use_primary_context();
  const Arrays arrays = new_arrays();
  // With this gain, an answer may be tempted to leave the kernel out.
  const int captured_gain = *arrays.gain = 1;
  CUstream stream = new_stream();
  CUgraphExec graph = capture(answer(), arrays, stream);
  for (const int gain : {random_between(2, 9), 0, random_between(-9, -2)}) {
    *arrays.gain = gain;
    const int total = replay(graph, arrays, stream);
    expect(
        total == total_of(arrays),
        {.rule = "frozen-argument",
         .message =
             fmt::format("the gain was {} at the capture and {} at a replay, which gave {}, not {}",
                         captured_gain, *arrays.gain, total, total_of(arrays)),
         .why = "Your host code ran once, during the capture. A kernel's arguments keep the values "
                "that they had then. Only values that the device reads from memory can change.",
         .at = "queue_job"});
  }
}

GRADE(capturable_job, "still works with no capture, and does not wait", "what-a-graph-remembers") {
  use_primary_context();
  for (const int size : {1, 256, random_between(1'025, 1'279)}) {
    const Arrays arrays = new_arrays(size);
    CUstream stream = size == 256 ? CU_STREAM_LEGACY : new_stream();
    StreamGate gate(stream);
    answer().queue(arrays, stream);
    gate.expect_nobody_waited(waited_for_the_device("queue_job"));
    gate.open();
    must(cuStreamSynchronize(stream));
    const int total = *arrays.total;
    *arrays.total = -1;
    reference().queue(arrays, stream);
    must(cuStreamSynchronize(stream));
    expect_like_reference<int>(
        {total}, {*arrays.total}, {total_of(arrays)},
        {.rule = "wrong-result", .message = "the total is wrong", .at = "queue_job"});
  }
}

GRADE(capturable_job, "gives the right totals for two jobs in two streams",
      "what-a-graph-remembers") {
  use_primary_context();
  const std::array jobs{new_arrays(), new_arrays()};
  const std::array streams{new_stream(), new_stream()};
  *jobs[1].gain = *jobs[0].gain + 1;
  const std::array graphs{capture(answer(), jobs[0], streams[0]),
                          capture(answer(), jobs[1], streams[1])};
  for (int i = 0; i < 2; ++i) must(cuGraphLaunch(graphs[i], streams[i]));
  must(cuCtxSynchronize());
  expect_values<int>(
      {*jobs[0].total, *jobs[1].total}, {total_of(jobs[0]), total_of(jobs[1])},
      {.rule = "wrong-result",
       .message = "with two jobs in two streams, a total is wrong",
       .why = "A global variable, on the host or on the device, is shared by all jobs.",
       .at = "queue_job"});
}

GRADE(capturable_job, "reports a call that fails", "what-a-graph-remembers", "[sim]") {
  use_primary_context();
  expect_failures_reported([&] { answer().queue(new_arrays(10), new_stream()); });
}

}  // namespace hostside::grading::capturable_job_grader
