#include <memory>
#include <vector>

#include "common/grading/destructor_checks.hpp"
#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/08_streams/event_future/adapter.hpp"
#include "tests/lessons/08_streams/waiting_checks.hpp"

namespace hostside::grading::event_future_grader {
namespace {

using Calls = exercises::event_future::Calls;
constexpr const char* one_place =
    "A future depends only on the work that was in its stream when the future was made.";

/// A value whose download is queued, and the future for it.
struct Promised {
  Promised(const Calls& used, CUstream stream) : calls(used) {
    const auto source = arriving_in(stream, std::vector{value});
    must(cuMemcpyDtoHAsync(slot, source.address(), sizeof(int), stream));
    future = calls.make(slot, stream);
  }

  bool ready() const { return calls.ready(future.get()); }
  int get() const { return calls.get(future.get()); }

  void expect_value() const { expect_value(get()); }
  void expect_value(int got) const {
    expect_values<int>({got}, {value},
                       {.rule = "wrong-result",
                        .message = "get() returned the wrong value",
                        .why = "The slot holds the value only after the download has finished.",
                        .at = "get"});
  }

  const Calls& calls;
  int value = random_between(1, 99999);
  int* slot = pinned_copy(std::vector{0}).data();
  std::shared_ptr<void> future;
};

Mistake waited_for_later_work() {
  return {.rule = "waited-for-later-work",
          .message = "waited for work that was queued after the future was made",
          .why = one_place,
          .at = "Future"};
}

Mistake wrong_readiness(const char* message) {
  return {.rule = "wrong-readiness", .message = message, .why = one_place, .at = "ready"};
}

}  // namespace

GRADE(event_future, "each future returns its own value", "a-future") {
  on_each_device([&] {
    const CUstream stream = new_stream();
    {
      HeldUntilAwaited held(stream);
      const Promised first(answer(), stream);
      const Promised second(answer(), stream);
      const int value = first.get();
      held.release();
      first.expect_value(value);
      second.expect_value();
      first.expect_value();
      const Promised model(reference(), stream);
      REQUIRE(model.get() == model.value);
    }
    expect_no_leaks();
  });
}

GRADE(event_future, "the constructor, a move and ready() do not wait", "a-future") {
  start_cuda();
  const CUstream stream = new_stream();
  StreamGate gate(stream);
  const Promised promised(answer(), stream);
  gate.expect_nobody_waited(host_waited(
      "Future",
      "A future lets the caller choose when to wait. So its constructors must not wait."));
  const bool early = promised.ready();
  gate.expect_nobody_waited(
      host_waited("ready", "A query returns the state of an event, and does not wait."));
  expect(!early, wrong_readiness("ready() was true before the download had started"));
  gate.open();
  must(cuStreamSynchronize(stream));
  expect(promised.ready(), wrong_readiness("ready() was false, though the value had arrived"));
  promised.expect_value();
}

GRADE(event_future, "does not wait for later work", "a-future") {
  start_cuda();
  const CUstream stream = new_stream();
  Promised promised(answer(), stream);
  StreamGate later(stream);
  promised.expect_value();
  const bool ready = promised.ready();
  promised.future.reset();
  later.expect_nobody_waited(waited_for_later_work());
  expect(ready, wrong_readiness("ready() was false, though the value had arrived"));
}

GRADE(event_future, "does not wait for later work before its value has arrived", "a-future",
      "[sim]") {
  start_cuda();
  for (const bool abandoned : {true, false}) {
    const CUstream stream = new_stream();
    const HeldUntilAwaited held(stream);
    Promised promised(answer(), stream);
    must(cuMemsetD32Async(DeviceArray<int>(1).address(), 0, 1, stream));
    const std::size_t later = simulator().operations().size() - 1;
    if (!abandoned) promised.expect_value();
    promised.future.reset();
    expect(!simulator().operations()[later].awaited, waited_for_later_work());
  }
}

GRADE(event_future, "the destructor waits for a value that was never read", "a-future", "[sim]") {
  start_cuda();
  const CUstream stream = new_stream();
  const HeldUntilAwaited held(stream);
  Promised promised(answer(), stream);
  promised.ready();
  promised.future.reset();
  held.expect_awaited(
      {.rule = "returned-before-done",
       .message = "the future was destroyed while its download was still queued",
       .why = "The caller will reuse the slot, and the download would then overwrite the new data. "
              "Destroying an event does not wait for the event.",
       .at = "Future"});
  expect_no_leaks();
}

GRADE(event_future, "a future that was moved from has nothing to release", "a-future", "[sim]") {
  start_cuda();
  Promised(answer(), new_stream()).future.reset();
  for (const sim::Call& call : answer_calls()) {
    expect(
        call.result != CUDA_ERROR_INVALID_HANDLE,
        {.rule = "moved-from-event-used",
         .message = call.name + " got an invalid event after the future had been moved",
         .why = "The object that was moved from is destroyed too, and its event is null. cudaFree "
                "accepts a null pointer, but the event calls return an error for a null event.",
         .at = call});
  }
}

GRADE(event_future, "reports failures, and leaks nothing", "a-future", "[sim]") {
  start_cuda();
  const CUstream stream = new_stream();
  expect_failure_thrown({"cuEventRecord", "cuEventRecordWithFlags"}, "Future",
                        [&] { Promised(answer(), stream).future.reset(); });
  expect_no_leaks("after its record failed");
  const Promised promised(answer(), stream);
  expect_failure_thrown(query_calls, "ready", [&] { promised.ready(); });
  expect_failure_thrown(waiting_calls, "get", [&] { promised.get(); });
}

GRADE(event_future, "the destructor does not throw when a call fails", "a-future", "[sim]") {
  start_cuda();
  Promised promised(answer(), new_stream());
  expect_destructor_survives({"cuEventSynchronize"}, [&] { promised.future.reset(); });
  expect_no_leaks("after the destructor's wait failed");
  Promised other(answer(), new_stream());
  expect_destructor_survives({"cuEventDestroy"}, [&] { other.future.reset(); });
}

}  // namespace hostside::grading::event_future_grader
