#include <algorithm>
#include <array>
#include <optional>

#include "tests/lessons/08_streams/failure_checks.hpp"
#include "tests/lessons/09_host_threads/per_thread_stream/adapter.hpp"
#include "tests/lessons/09_host_threads/thread_checks.hpp"

namespace hostside::grading::per_thread_stream_grader {
namespace {

using exercises::per_thread_stream::Calls;

struct Query {
  explicit Query(int length = random_between(600, 1'500)) : size(length) {}

  void ask(const Calls& calls) {
    result = calls.count(on_device.data(), size, threshold, total.data(), pinned);
  }

  [[nodiscard]] int expected() const {
    return static_cast<int>(
        std::ranges::count_if(values, [&](int value) { return value > threshold; }));
  }

  int size;
  int threshold = random_between(300, 700);
  std::vector<int> values = random_values(size, 0, 1'000);
  DeviceArray<int> on_device{values};
  DeviceArray<int> total{std::vector{random_between(5'000, 9'000)}};
  int* pinned = pinned_copy<int>({-1}).data();
  int result = -1;
};

void expect_counted(const Query& query) {
  expect(query.result == query.expected(),
         {.rule = "wrong-result",
          .message = fmt::format("counted {} of {} values, not {}", query.result, query.size,
                                 query.expected()),
          .at = "count_above"});
}

void count_on_two_threads(const Calls& calls) {
  std::array<Query, 2> queries{Query(), Query()};
  std::array<Worker, 2> workers;
  for (int i = 0; i < 2; ++i) workers[i].start([&, i] { queries[i].ask(calls); });
  for (Worker& worker : workers) worker.expect_success("count_above");
  for (const Query& query : queries) expect_counted(query);
}

}  // namespace

GRADE(per_thread_stream, "counts the values above the threshold",
      "a-default-stream-for-each-thread") {
  use_primary_context();
  for (const int size : {1, 256, random_between(1'025, 1'279)}) {
    Query query(size);
    Query model(size);
    model.ask(reference());
    REQUIRE(model.result == model.expected());
    query.ask(answer());
    expect_counted(query);
  }
}

GRADE(per_thread_stream, "does not wait for another thread's work",
      "a-default-stream-for-each-thread") {
  use_primary_context();
  Query query;
  Worker worker;
  const StreamGate slow_request(CU_STREAM_PER_THREAD);
  worker.start([&] { query.ask(answer()); });
  worker.expect_success("count_above");

  Mistake mistake{
      .rule = "waited-for-another-thread",
      .message = "waited for work that another thread had queued",
      .why =
          "All threads share the legacy default stream. It waits for the per-thread default stream "
          "of every thread. A wait for the whole device also includes all those streams.",
      .at = "count_above"};
  if (on_simulator()) {
    for (const sim::Operation& operation : answer_operations()) {
      if (operation.stream != CU_STREAM_LEGACY) continue;
      mistake.related.emplace_back(operation, "this went into the legacy default stream");
    }
  }
  slow_request.expect_nobody_waited(mistake);
  expect_counted(query);
}

GRADE(per_thread_stream, "runs after the earlier work of its own thread",
      "a-default-stream-for-each-thread") {
  use_primary_context();
  Query query;
  query.values = random_values(query.size, 500, 1'500);
  const int* const source = pinned_copy(query.values).data();
  // A right answer waits at the gate, which on a GPU takes seconds to give way.
  std::optional<StreamGate> gate;
  if (can_check("that the count waits for the work before it")) gate.emplace(CU_STREAM_PER_THREAD);
  must(cuMemcpyHtoDAsync(query.on_device.address(), source, query.on_device.bytes(),
                         CU_STREAM_PER_THREAD));
  query.ask(answer());
  expect(!gate || gate->gave_way(),
         {.rule = "overtook-own-thread",
          .message = "returned while the work that writes the values was still queued",
          .why = "That work is in the calling thread's per-thread default stream. A stream that "
                 "you create does not wait for that stream automatically.",
          .at = last_launch("count_above")});
  expect_counted(query);
}

GRADE(per_thread_stream, "lets two threads launch at the same time",
      "a-default-stream-for-each-thread", "[sim]") {
  use_primary_context();
  Rendezvous rendezvous(launch_calls, 2);
  count_on_two_threads(answer());
  expect_launched_together(rendezvous, "count_above");
  // The two threads were in these launches at the same time.
  const auto kernels = answer_operations(sim::Operation::Kind::kernel);
  expect(kernels.at(0).stream == CU_STREAM_PER_THREAD || kernels[0].stream != kernels.at(1).stream,
         {.rule = "waited-for-another-thread",
          .message = "two threads launched into the same stream",
          .why = "A stream runs its work in order, so one slow request delays all later requests.",
          .at = kernels[0]});
}

GRADE(per_thread_stream, "lets two threads wait at the same time",
      "a-default-stream-for-each-thread", "[sim]") {
  use_primary_context();
  // A copy to pageable memory waits too.
  for (const auto& calls : {waiting_calls, async_copy_calls}) {
    Rendezvous rendezvous(calls, 2);
    count_on_two_threads(answer());
    Where at = "count_above";
    for (const sim::Call& call : simulator().calls()) {
      if (is_answer_call(call, calls)) at = call;
    }
    // None at all is fine: an answer needs only one way to wait.
    expect(rendezvous.most_at_once() != 1,
           {.rule = "waits-take-turns",
            .message = "while one thread was inside this call, a second thread could not enter it",
            .why = "This call may wait until the work is done. If the thread holds a lock during "
                   "that time, every other thread waits too.",
            .at = at});
  }
}

GRADE(per_thread_stream, "does not leak a resource in each call",
      "a-default-stream-for-each-thread", "[sim]") {
  use_primary_context();
  // What the first call makes may be kept for the thread's later calls.
  Query().ask(answer());
  const std::size_t kept = answer_resources().size();
  Query().ask(answer());
  if (answer_resources().size() > kept) expect_no_leaks();
  SUCCEED();
}

GRADE(per_thread_stream, "reports a call that fails", "a-default-stream-for-each-thread", "[sim]") {
  use_primary_context();
  expect_failures_reported([&] { Query(100).ask(answer()); });
}

GRADE(per_thread_stream, "works on either device", "a-default-stream-for-each-thread", "[sim]") {
  on_each_device([&] {
    Query query(300);
    query.ask(answer());
    expect_counted(query);
  });
}

}  // namespace hostside::grading::per_thread_stream_grader
