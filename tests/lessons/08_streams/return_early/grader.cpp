#include <algorithm>
#include <memory>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/08_streams/return_early/adapter.hpp"
#include "tests/lessons/08_streams/waiting_checks.hpp"

namespace hostside::grading::return_early_grader {
namespace {

using Calls = exercises::return_early::Calls;

struct Counting {
  const Calls& calls;
  CUstream stream = new_stream();
  std::shared_ptr<void> counter = calls.make(stream);

  /// Gives the right count.
  int start(const std::vector<int>& values = random_values(500, 1, 999), int limit = 300) const {
    calls.start(counter.get(), arriving_in(stream, values).data(), static_cast<int>(values.size()),
                limit);
    return static_cast<int>(std::ranges::count_if(values, [&](int v) { return v > limit; }));
  }
  bool done() const { return calls.done(counter.get()); }
  int result() const { return calls.result(counter.get()); }
};

Mistake wrong_count() {
  return {.rule = "wrong-result",
          .message = "the count is wrong",
          .why =
              "The total is in device memory. A copy must bring it to the host. The host may read "
              "the total only after that copy has finished.",
          .at = "result"};
}

}  // namespace

GRADE(return_early, "returns the right count each time", "start-ask-collect") {
  on_each_device([&] {
    const Counting actual{answer()};
    const Counting expected{reference()};
    for (const int count : {1000, 1, 4099}) {
      const auto values = random_values(count, 500, 9999);
      const int limit = count == 1 ? 0 : random_between(2000, 8000);
      HeldUntilAwaited held(actual.stream);
      const int calculated = actual.start(values, limit);
      const int result = actual.result();
      held.release();
      actual.done();  // An answer that remembers this must forget it at the next start.
      expected.start(values, limit);
      expect_like_reference<int>({result}, {expected.result()}, {calculated}, wrong_count());
    }
  });
}

GRADE(return_early, "two counters have separate results, and nothing leaks", "start-ask-collect") {
  start_cuda();
  {
    const Counting first{answer()};
    const Counting second{answer()};
    const int few = first.start(random_values(100, 1, 999));
    must(cuStreamSynchronize(first.stream));
    const int many = second.start();
    must(cuStreamSynchronize(second.stream));
    Mistake mixed = wrong_count();
    mixed.message = "with two counters in use, a count is wrong";
    mixed.why = "Each Counter must keep its own result until the next call of its start().";
    expect_values<int>({first.result(), second.result(), first.result()}, {few, many, few}, mixed);
  }
  expect_no_leaks("after the Counter was destroyed");
}

GRADE(return_early, "start and done return while the stream is busy", "start-ask-collect") {
  start_cuda();
  const Counting counting{answer()};
  counting.start();
  counting.result();
  counting.done();

  StreamGate gate(counting.stream);
  const int calculated = counting.start();
  gate.expect_nobody_waited(host_waited("start",
                                        "start() must only queue work. A download to pageable "
                                        "memory waits, even if you use cudaMemcpyAsync."));
  const bool early = counting.done();
  gate.expect_nobody_waited(
      host_waited("done", "A query returns the state of a stream, and does not wait."));
  expect(
      !early,
      {.rule = "wrong-readiness",
       .message = "done() was true before the work had started",
       .why =
           "Only a query of the stream that has the work tells you whether the work has finished.",
       .at = "done"});
  gate.open();
  must(cuStreamSynchronize(counting.stream));
  expect(counting.done(),
         {.rule = "wrong-readiness",
          .message = "done() was false after the work had finished",
          .why = "A caller that calls done() in a loop would never leave the loop.",
          .at = "done"});
  expect_values<int>({counting.result()}, {calculated}, wrong_count());
}

GRADE(return_early, "waits for no other stream", "what-waits") {
  start_cuda();
  const Counting counting{answer()};
  counting.start();
  counting.result();

  StreamGate gate(CU_STREAM_LEGACY);
  const int calculated = counting.start();
  gate.expect_nobody_waited(waited_for_default_stream("start"));
  counting.done();
  gate.expect_nobody_waited(waited_for_default_stream("done"));
  const int result = counting.result();
  gate.expect_nobody_waited(waited_for_default_stream("result"));
  expect_values<int>({result}, {calculated}, wrong_count());
}

GRADE(return_early, "does not treat failed work as unfinished work", "start-ask-collect", "[sim]") {
  start_cuda();
  const Counting counting{answer()};
  counting.start();
  expect_failure_thrown(query_calls, "done", [&] { counting.done(); });
  must(cuStreamSynchronize(counting.stream));

  std::vector<Counting> used;
  expect_failures_reported(
      [&] {
        used.push_back({answer()});
        used.back().start();
        used.back().result();
      },
      Reported::by_cuda_error);
}

}  // namespace hostside::grading::return_early_grader
