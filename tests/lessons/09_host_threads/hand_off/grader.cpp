#include <deque>
#include <vector>

#include "tests/lessons/08_streams/failure_checks.hpp"
#include "tests/lessons/09_host_threads/hand_off/adapter.hpp"
#include "tests/lessons/09_host_threads/thread_checks.hpp"

namespace hostside::grading::hand_off_grader {
namespace {

using exercises::hand_off::Calls;

/// A batch with its arrays. Before and after each call, the calling thread uses that call's array
/// in its default stream, and nothing else orders that work.
class Trip {
 public:
  explicit Trip(const Calls& calls, const std::vector<int>& values)
      : calls_(calls),
        values_(values),
        input_(std::vector<int>(values.size())),
        middle_(std::vector<int>(values.size())),
        output_(std::vector<int>(values.size())),
        source_(pinned_copy(values).data()),
        result_(pinned_copy(std::vector<int>(values.size(), -1)).data()),
        batch_(calls.make(middle_.data(), static_cast<int>(values.size()))) {}
  Trip(const Trip&) = delete;
  Trip& operator=(const Trip&) = delete;
  ~Trip() { calls_.drop(batch_); }

  void produce() {
    cuMemcpyHtoDAsync(input_.address(), source_, input_.bytes(), CU_STREAM_PER_THREAD);
    calls_.produce(batch_, input_.data());
    cuMemsetD32Async(input_.address(), 0, input_.size(), CU_STREAM_PER_THREAD);
  }

  void consume() {
    cuMemsetD32Async(output_.address(), 0, output_.size(), CU_STREAM_PER_THREAD);
    calls_.consume(batch_, output_.data());
    cuMemcpyDtoHAsync(result_, output_.address(), output_.bytes(), CU_STREAM_PER_THREAD);
  }

  /// Waits for all work first.
  [[nodiscard]] std::vector<int> result() const {
    must(cuCtxSynchronize());
    return {result_, result_ + values_.size()};
  }

  [[nodiscard]] std::vector<int> expected() const {
    std::vector<int> squares(values_.rbegin(), values_.rend());
    for (int& value : squares) value *= value;
    return squares;
  }

 private:
  const Calls& calls_;
  std::vector<int> values_;
  DeviceArray<int> input_;
  DeviceArray<int> middle_;
  DeviceArray<int> output_;
  int* source_;
  int* result_;
  void* batch_;
};

std::vector<int> some_values() { return random_values(random_between(515, 760), 2, 30'000); }

void run_on(Worker& worker, const std::function<void()>& action) {
  worker.start(action);
  worker.expect_success("Batch");
}

void wait_for_own_stream(Worker& worker) {
  run_on(worker, [] { cuStreamSynchronize(CU_STREAM_PER_THREAD); });
}

Mistake wrong_result() {
  return {.rule = "wrong-result",
          .message = "the output is not the squares of the input in reverse order",
          .why =
              "The second kernel must not start before the first kernel has finished. The first "
              "kernel is in the stream of another thread.",
          .at = "consume"};
}

}  // namespace

GRADE(hand_off, "keeps the two kernels in order across threads", "work-that-changes-threads") {
  on_each_device([&] {
    const std::vector<int> values = some_values();
    Trip trip(answer(), values);
    Trip model(reference(), values);
    Worker producer;
    Worker consumer;
    for (Trip* each : {&model, &trip}) {
      run_on(producer, [&] { each->produce(); });
      run_on(consumer, [&] { each->consume(); });
    }
    expect_like_reference(trip.result(), model.result(), trip.expected(), wrong_result());
  });
}

GRADE(hand_off, "makes the stream wait, and not the host threads", "work-that-changes-threads") {
  use_primary_context();
  Trip trip(answer(), some_values());
  Worker consumer;
  StreamGate gate(CU_STREAM_PER_THREAD);
  trip.produce();
  run_on(consumer, [&] { trip.consume(); });
  expect_kernel_held(gate, "Batch");
  gate.open();
  expect_values(trip.result(), trip.expected(), wrong_result());
}

GRADE(hand_off, "does not wait for the consumer's earlier work", "work-that-changes-threads") {
  use_primary_context();
  Trip trip(answer(), some_values());
  Worker producer;
  StreamGate gate(CU_STREAM_PER_THREAD);
  run_on(producer, [&] { trip.produce(); });
  trip.consume();
  gate.expect_nobody_waited(waited_for_the_device("consume"));
  gate.open();
  expect_values(trip.result(), trip.expected(), wrong_result());
}

GRADE(hand_off, "is not delayed by a third thread", "work-that-changes-threads") {
  use_primary_context();
  Trip earlier(answer(), some_values());
  Trip other(answer(), some_values());
  Trip trip(answer(), some_values());
  Worker producer;
  Worker consumer;
  StreamGate gate(CU_STREAM_PER_THREAD);
  earlier.produce();
  run_on(producer, [&] { trip.produce(); });
  other.produce();
  run_on(consumer, [&] { trip.consume(); });
  wait_for_own_stream(consumer);
  expect(
      !gate.gave_way(),
      {.rule = "waited-for-another-thread",
       .message = "one batch could not finish while the test was blocking a third thread's stream",
       .why = "The legacy default stream waits for every thread's default stream. Also, if batches "
              "share one event, a wait refers to the batch that recorded the event last.",
       .at = last_launch("consume")});
  gate.open();
  expect_values(trip.result(), trip.expected(), wrong_result());
}

GRADE(hand_off, "releases everything that it created", "work-that-changes-threads", "[sim]") {
  use_primary_context();
  {
    Trip trip(answer(), some_values());
    trip.produce();
    trip.consume();
    expect_values(trip.result(), trip.expected(), wrong_result());
  }
  expect_no_leaks("after the Batch was destroyed");
}

GRADE(hand_off, "reports a call that fails", "work-that-changes-threads", "[sim]") {
  use_primary_context();
  std::deque<Trip> used;
  expect_failures_reported([&] {
    Trip& trip = used.emplace_back(answer(), std::vector{2, 3});
    trip.produce();
    trip.consume();
  });
}

}  // namespace hostside::grading::hand_off_grader
