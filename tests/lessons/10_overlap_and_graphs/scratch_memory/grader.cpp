#include <cstdint>
#include <stdexcept>

#include "common/grading/destructor_checks.hpp"
#include "tests/lessons/10_overlap_and_graphs/graph_checks.hpp"
#include "tests/lessons/10_overlap_and_graphs/scratch_memory/adapter.hpp"

namespace hostside::grading::scratch_memory_grader {
namespace {

using exercises::scratch_memory::Calls;

enum class Throws : std::uint8_t { never, in_write, in_read };

void expect_stream(const char* pass, CUstream given, CUstream wanted) {
  expect(given == wanted,
         {.rule = "wrong-stream",
          .message = fmt::format("`{0}` was not given {0}_stream", pass),
          .why = "The caller expects each pass to run in order with the other work in that stream.",
          .at = "queue_two_passes"});
}

struct Job {
  void queue(const Calls& calls, Throws throws = Throws::never) const {
    const auto write = [&](int* scratch, cudaStream_t stream) {
      expect_stream("write", stream, write_stream);
      first.queue(input.data(), scratch, values.size(), stream);
      if (throws == Throws::in_write) throw std::range_error("no");
    };
    const auto read = [&](int* scratch, cudaStream_t stream) {
      expect_stream("read", stream, read_stream);
      has_read = true;
      second.queue(scratch, output.data(), values.size(), stream);
      if (throws == Throws::in_read) throw std::range_error("no");
    };
    calls.queue(values.size(), write, write_stream, read, read_stream);
  }

  Affine first = random_affine();
  Affine second = random_affine();
  std::vector<int> values = random_ints(random_between(300, 700));
  DeviceArray<int> input{values};
  DeviceArray<int> output{values};
  CUstream write_stream = new_stream();
  CUstream read_stream = new_stream();
  mutable bool has_read = false;
};

/// Queues the job with both streams held, and gives what that threw. The streams are released one
/// at a time, so that a free which can run too early really does.
std::string queue_while_held(const Job& job, const Calls& calls, Throws throws) {
  StreamGate write_gate(job.write_stream);
  StreamGate read_gate(job.read_stream);
  std::string error = error_of([&] { job.queue(calls, throws); });
  Mistake waited = waited_for_the_device("queue_two_passes");
  waited.why =
      "cudaFree waits until the whole device is idle. Synchronising a stream waits until that "
      "stream is idle. Here the free must be queued, like the work before it.";
  write_gate.expect_nobody_waited(waited);
  read_gate.expect_nobody_waited(waited);

  StreamGate& idle = throws == Throws::in_write ? read_gate : write_gate;
  settle();
  idle.open();
  settle();
  return error;
}

Mistake wrong_result() {
  return {.rule = "wrong-result",
          .message = "the second pass did not read what the first wrote",
          .at = "queue_two_passes"};
}

}  // namespace

GRADE(scratch_memory, "queues both passes and the free, and waits for nothing",
      "memory-in-stream-order") {
  use_primary_context();
  const Job job;
  job.queue(reference());
  const std::vector<int> model = job.output.download();
  must(cuMemsetD32(job.output.address(), 0, job.output.size()));
  must(cuCtxSynchronize());

  const std::string error = queue_while_held(job, answer(), Throws::never);
  expect(error.empty(), {.rule = "unexpected-error",
                         .message = "threw " + error + " on a call that should work",
                         .at = "queue_two_passes"});
  expect_like_reference(job.output.download(), model, job.second(job.first(job.values)),
                        wrong_result());
  expect_no_leaks();
  if (!can_check("that the memory is allocated in stream order")) return;
  expect(!answer_operations(sim::Operation::Kind::allocate).empty(),
         {.rule = "not-stream-ordered",
          .message = "did not allocate the memory in stream order",
          .why = "A stream-ordered allocation can reuse memory whose free is still queued. "
                 "cudaMalloc must ask the driver for new memory every time.",
          .at = last_call({"cuMemAlloc"}, "queue_two_passes")});
}

GRADE(scratch_memory, "gives each call its own memory", "memory-in-stream-order") {
  on_each_device([&] {
    const Job held;
    const Job other;
    StreamGate gate(held.read_stream);
    held.queue(answer());
    other.queue(answer());
    gate.expect_nobody_waited(waited_for_the_device("queue_two_passes"));
    settle();
    gate.open();
    for (const Job* job : {&held, &other}) {
      expect_values(job->output.download(), job->second(job->first(job->values)), wrong_result());
    }
  });
}

GRADE(scratch_memory, "frees the memory after its uses when a pass throws",
      "memory-in-stream-order") {
  use_primary_context();
  for (const Throws throws : {Throws::in_write, Throws::in_read}) {
    const std::string pass = throws == Throws::in_write ? "write" : "read";
    const Job job;
    expect(queue_while_held(job, answer(), throws) == "\"no\"",
           {.rule = "error-swallowed",
            .message = fmt::format("`{}` threw, and its exception did not reach the caller", pass),
            .at = "queue_two_passes"});
    must(cuCtxSynchronize());
    expect_no_leaks(fmt::format("after `{}` threw", pass));
  }
}

GRADE(scratch_memory, "reports that there is too little memory", "memory-in-stream-order") {
  use_primary_context();
  bool called = false;
  const auto pass = [&](int*, cudaStream_t) { called = true; };
  const std::string error = error_of(
      [&] { answer().queue(std::size_t{1} << 44, pass, new_stream(), pass, new_stream()); });
  expect(
      !called && (error == "cudaErrorMemoryAllocation" || error == "CUDA_ERROR_OUT_OF_MEMORY"),
      {.rule = "error-ignored",
       .message = "did not stop with an out-of-memory error when it was asked for 64 TiB",
       .why =
           "The allocation is queued, but the call reports at once whether there is enough memory.",
       .at = last_call({"cuMemAllocAsync"}, "queue_two_passes")});
  expect_no_leaks("after the allocation failed");
}

GRADE(scratch_memory, "frees the memory after its uses when a CUDA call fails",
      "memory-in-stream-order", "[sim]") {
  use_primary_context();
  const std::vector<std::string> ordering_calls{"cuEventCreate", "cuEventRecord",
                                                "cuEventRecordWithFlags", "cuStreamWaitEvent"};
  for (int nth = 1;; ++nth) {
    const Job job;
    // Later calls only clean up, and an answer has no good way to go on when those fail.
    const InjectedFailure failure(
        [&](const sim::Call& call) {
          return !job.has_read && is_answer_call(call, ordering_calls);
        },
        nth, CUDA_ERROR_UNKNOWN);
    error_of([&] { job.queue(answer()); });
    // The simulator reports a free that has no order with a pass.
    must(cuCtxSynchronize());
    cudaGetLastError();
    expect_no_leaks("after a call failed");
    if (!failure.happened()) return;
  }
}

GRADE(scratch_memory, "does not end the process when the free fails", "memory-in-stream-order",
      "[sim]") {
  use_primary_context();
  const Job job;
  // Any exception may come out, but the process must not end.
  expect_destructor_survives({"cuMemFreeAsync"},
                             [&] { error_of([&] { job.queue(answer(), Throws::in_read); }); });
}

}  // namespace hostside::grading::scratch_memory_grader
