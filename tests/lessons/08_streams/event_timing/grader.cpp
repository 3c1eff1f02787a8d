#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <thread>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/08_streams/event_timing/adapter.hpp"
#include "tests/lessons/08_streams/waiting_checks.hpp"

namespace hostside::grading::event_timing_grader {
namespace {

constexpr const char* timer = "milliseconds_in";

CUevent mark(CUstream stream) {
  CUevent event = nullptr;
  must(cuEventCreate(&event, CU_EVENT_DEFAULT));
  must(cuEventRecord(event, stream));
  return event;
}

float between(CUevent start, CUevent stop) {
  float milliseconds = 0;
  must(cuEventSynchronize(stop));
  must(cuEventElapsedTime(&milliseconds, start, stop));
  return milliseconds;
}

void queue_pause(CUstream stream) {
  const auto pause = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(5)); };
  must(cuLaunchHostFunc(stream, pause, nullptr));
}

void expect_stop_recorded_before_the_wait() {
  const auto calls = answer_calls(
      {"cuEventRecord", "cuEventRecordWithFlags", "cuStreamSynchronize", "cuCtxSynchronize"});
  const auto is_record = [](const sim::Call& call) {
    return call.name == "cuEventRecord" || call.name == "cuEventRecordWithFlags";
  };
  const auto wait =
      std::find_if_not(std::ranges::find_if(calls, is_record), calls.end(), is_record);
  const auto late = std::find_if(wait, calls.end(), is_record);
  if (late == calls.end()) return;
  reject({.rule = "wrong-time",
          .message = "this event is recorded only after the host has waited for the work",
          .why = "The time then includes the delay until the host wakes up. Record the event "
                 "directly after you queue the work, and wait after that.",
          .at = *late});
}

}  // namespace

GRADE(event_timing, "waits for the work before it reads the time", "timing-with-events", "[sim]") {
  start_cuda();
  const Mistake too_early{.rule = "time-read-too-early",
                          .message = "measured the time before the work had run",
                          .why =
                              "A call only queues work, and the work runs later. An event gets its "
                              "time when its stream reaches the event.",
                          .at = timer};
  std::optional<HeldUntilAwaited> held;
  int calls = 0;
  try {
    answer().time(new_stream(), [&](CUstream stream) {
      if (++calls == 1) held.emplace(stream);
    });
  } catch (const CudaError& error) {
    if (error.code() != cudaErrorNotReady) throw;
    reject(too_early);
  }
  expect(calls == 1, {.rule = "wrong-result",
                      .message = fmt::format("called queue_work {} times", calls),
                      .at = timer});
  held->expect_awaited(too_early);
  expect_stop_recorded_before_the_wait();
  expect(
      !answer_calls({"cuEventElapsedTime"}).empty(),
      {.rule = "host-clock",
       .message = "never asked for the time between two events",
       .why = "The host's clock also counts earlier work in the stream, and the host's own delays.",
       .at = timer});
}

GRADE(event_timing, "keeps the work in the order of its stream", "timing-with-events", "[sim]") {
  start_cuda();
  const CUstream stream = new_stream();
  const auto fill = [](CUstream in) {
    must(cuMemsetD32Async(DeviceArray<int>(1).address(), 1, 1, in));
    return simulator().operations().back().id;
  };
  const std::uint32_t earlier = fill(stream);
  std::uint32_t timed = earlier;
  answer().time(stream, [&](CUstream in) { timed = fill(in); });
  expect(!simulator().could_overlap(earlier, timed),
         {.rule = "wrong-stream",
          .message = "queue_work was given a stream that has no order with `stream`",
          .why = "The work may need the results of earlier work in the caller's stream.",
          .at = timer});
}

// This does not judge speed. On any machine, the times of events follow their order in the stream.
GRADE(event_timing, "measures the new work, and no earlier work", "timing-with-events") {
  start_cuda();
  const CUstream stream = new_stream();
  for (const auto* calls : {&reference(), &answer()}) {
    queue_pause(stream);
    const CUevent before = mark(stream);
    CUevent first = nullptr;
    CUevent last = nullptr;
    const float result = calls->time(stream, [&](CUstream in) {
      first = mark(in);
      queue_pause(in);
      last = mark(in);
    });
    const float most = between(before, mark(stream));
    const float least = between(first, last);
    constexpr float rounding = 0.01f;
    const bool in_range = result >= least - rounding && result <= most + rounding;
    if (calls == &reference()) REQUIRE(in_range);
    expect(in_range,
           {.rule = "wrong-time",
            .message = fmt::format("returned {:.3f} ms, but the work took {:.3f} to {:.3f} ms",
                                   result, least, most),
            .why = "One event must be before the work and one after it, both in the work's stream. "
                   "cudaEventElapsedTime takes the earlier event first.",
            .at = timer});
  }
}

GRADE(event_timing, "waits only for the work that it measures", "what-waits") {
  start_cuda();
  const CUstream stream = new_stream();
  const DeviceArray<int> target(1);
  const auto fill = [&](CUstream in) { must(cuMemsetD32Async(target.address(), 1, 1, in)); };
  answer().time(stream, fill);

  StreamGate earlier(stream);
  answer().time(stream, [&](CUstream in) {
    earlier.expect_nobody_waited(
        host_waited(timer,
                    "An event gets its time when the stream reaches it. So the stream does not "
                    "have to be empty when you record the first event."));
    earlier.open();
    fill(in);
  });

  StreamGate other(CU_STREAM_LEGACY);
  answer().time(stream, fill);
  other.expect_nobody_waited(waited_for_default_stream(timer));
  other.open();
  expect_no_leaks();
}

GRADE(event_timing, "reports a call that fails", "timing-with-events", "[sim]") {
  start_cuda();
  expect_failures_reported([&] { answer().time(new_stream(), [](CUstream) {}); });
  expect_no_leaks("after a call failed");
}

}  // namespace hostside::grading::event_timing_grader
