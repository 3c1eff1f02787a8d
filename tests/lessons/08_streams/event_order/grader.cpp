#include <cstdint>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/08_streams/event_order/adapter.hpp"
#include "tests/lessons/08_streams/failure_checks.hpp"

namespace hostside::grading::event_order_grader {
namespace {

using Calls = exercises::event_order::Calls;

/// A step that touches only memory of its own, so that nothing but its order is judged.
struct Probe {
  DeviceArray<int> target{1};
  std::uint32_t operation = 0;
  int times = 0;

  void operator()(CUstream stream) {
    must(cuMemsetD32Async(target.address(), 1, 1, stream));
    if (on_simulator()) operation = simulator().operations().back().id;
    ++times;
  }

  [[nodiscard]] bool could_overlap(const Probe& other) const {
    return simulator().could_overlap(operation, other.operation);
  }
};

struct Diamond {
  CUstream stream = new_stream();
  CUstream side = new_stream();
  Probe earlier, left, right, later;

  void queue(const Calls& calls) {
    earlier(stream);
    calls.fork_join(stream, side, std::ref(left), std::ref(right));
    later(stream);
    expect(
        left.times == 1 && right.times == 1,
        {.rule = "wrong-result",
         .message = fmt::format("queued left {} times and right {} times", left.times, right.times),
         .at = "fork_and_join"});
  }
};

/// Each step copies one half of an array that arrives just before and is read just after.
std::vector<int> copied_in_halves(const Calls& calls, const std::vector<int>& input) {
  const CUstream stream = new_stream();
  const DeviceArray<int> target(input.size());
  const auto source = arriving_in(stream, input);
  const auto half = [&](std::size_t offset) {
    return [&, offset](CUstream in) {
      must(cuMemcpyDtoDAsync(target.address() + offset, source.address() + offset,
                             source.bytes() / 2, in));
    };
  };
  calls.fork_join(stream, new_stream(), half(0), half(source.bytes() / 2));
  return read_in(stream, target);
}

}  // namespace

GRADE(event_order, "both steps run after the earlier work and before the later work", "events",
      "[sim]") {
  on_each_device([&] {
    for (const CUstream stream : {new_stream(), CUstream{}}) {
      Diamond work{.stream = stream};
      work.queue(answer());
      for (const auto& [step, name] : {std::pair{&work.left, "left"}, {&work.right, "right"}}) {
        expect(
            !step->could_overlap(work.earlier),
            {.rule = "missing-fork",
             .message = fmt::format("`{}` can start before the earlier work has ended", name),
             .why = "Two streams have no order unless you add one. A wait uses the event's latest "
                    "record before the wait. If there is no such record, the wait does nothing.",
             .at = "fork_and_join"});
        expect(!step->could_overlap(work.later),
               {.rule = "missing-join",
                .message = fmt::format("later work can start before `{}` has ended", name),
                .why = "The caller knows only `stream`. If you queue work in another stream, "
                       "`stream` must wait for an event that is recorded after that work.",
                .at = "fork_and_join"});
      }
    }
  });
}

GRADE(event_order, "data passes through both steps", "events") {
  start_cuda();
  const auto input = random_values(2 * 1501, 1, 99999);
  const auto actual = copied_in_halves(answer(), input);
  expect_like_reference(
      actual, copied_in_halves(reference(), input), input,
      {.rule = "wrong-result",
       .message = "each step copies half of an array, and the later work read wrong values",
       .at = "fork_and_join"});
}

GRADE(event_order, "the host does not wait", "events") {
  start_cuda();
  Diamond{}.queue(answer());
  Diamond work;
  StreamGate gate(work.stream);
  work.queue(answer());
  gate.expect_nobody_waited(host_waited("fork_and_join",
                                        "A stream can wait for an event in another stream. The "
                                        "host does not have to wait for that."));
}

GRADE(event_order, "the steps can overlap, and no event leaks", "events", "[sim]") {
  start_cuda();
  Diamond work;
  work.queue(answer());
  expect(work.left.could_overlap(work.right),
         {.rule = "no-overlap",
          .message = "one step has to wait for the other",
          .why = "An event marks all the work that is in its stream when you record it. A wait "
                 "delays all the work that you queue after the wait.",
          .at = "fork_and_join"});
  expect_no_leaks();
}

GRADE(event_order, "reports a call that fails", "events", "[sim]") {
  start_cuda();
  const auto nothing = [](CUstream) {};
  expect_failures_reported(
      [&] { answer().fork_join(new_stream(), new_stream(), nothing, nothing); });
}

}  // namespace hostside::grading::event_order_grader
