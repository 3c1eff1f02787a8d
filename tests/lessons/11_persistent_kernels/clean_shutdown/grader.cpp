#include <stdexcept>
#include <string>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/resident_checks.hpp"
#include "tests/lessons/11_persistent_kernels/clean_shutdown/adapter.hpp"
#include "tests/lessons/11_persistent_kernels/held_kernel.hpp"

namespace hostside::grading::clean_shutdown_grader {
namespace {

using Calls = exercises::clean_shutdown::Calls;

void* start(const Calls& calls, unsigned idle_seconds = 60) {
  void* fetcher = nullptr;
  complete([&] { fetcher = calls.start(idle_seconds); }, never_starts("Fetcher"));
  return fetcher;
}

std::string bytes_of(const std::vector<sim::Resource>& buffers) {
  std::string bytes;
  for (const sim::Resource& memory : buffers) {
    bytes.append(reinterpret_cast<const char*>(memory.handle), memory.bytes);
  }
  return bytes;
}

void stop(const Calls& calls, void* fetcher) {
  std::vector<sim::Resource> mapped;
  if (const auto kernel = live_kernel()) {
    // Until it is deep in its inner wait, where an idle kernel spends its life.
    let_it_poll(*kernel, 20);
    mapped = answer_resources(sim::Resource::Kind::pinned_memory);
  }
  const std::string before = bytes_of(mapped);
  const EarlyFreeWatch frees;
  Attempt destructor([&] { calls.stop(fetcher); });
  if (!destructor.returns()) {
    // If the mailbox has changed, the host has done its part. No free ends while the kernel lives.
    expect(
        !live_kernel() || bytes_of(mapped) == before,
        {.rule = "stop-flag-ignored",
         .message = "the host set the stop flag, but the kernel still waits for a task",
         .why = "A loop can stop only if it reads the stop flag. Which loop is an idle kernel in?",
         .at = "serve"});
    expect_nothing_behind_kernel();
    reject(never_stops("Fetcher"));
  }
  frees.expect_none();
}

/// The first query after the mailbox has changed is held until the kernel has run and ended.
void run_during_query(HeldKernel& held) {
  const auto mapped = answer_resources(sim::Resource::Kind::pinned_memory);
  simulator().set_call_hook([&held, mapped, before = bytes_of(mapped)](const sim::Call& call) {
    if (is_answer_call(call, {"cuStreamQuery", "cuEventQuery"}) && bytes_of(mapped) != before) {
      held.release();
      do {
        simulator().settle();
      } while (live_kernel());
    }
    return CUDA_SUCCESS;
  });
}

}  // namespace

GRADE(clean_shutdown, "stops an idle kernel and frees everything", "stopping") {
  use_primary_context();
  const std::vector<int> values = random_values(3, 1, 9999);
  const DeviceArray on_device(values);
  for (const std::size_t tasks : {values.size(), std::size_t{0}}) {
    void* const fetcher = start(answer());
    for (std::size_t i = 0; i < tasks; ++i) {
      int value = 0;
      complete([&] { value = answer().fetch(fetcher, on_device.data() + i); },
               task_never_done(static_cast<int>(i) + 1, "fetch"));
      expect(value == values[i], {.rule = "wrong-result",
                                  .message = fmt::format("fetched {}, not {}", value, values[i]),
                                  .at = "fetch"});
    }
    stop(answer(), fetcher);
    expect_no_leaks();
  }
  expect_launches_at_most(2);
}

GRADE(clean_shutdown, "reports a fault instead of waiting for ever", "when-the-kernel-dies",
      "[faults]") {
  tolerate("illegal-address");
  use_primary_context();
  void* const fetcher = start(answer());
  int code = 0;
  Attempt fetch([&] { code = answer().error_of_fetch(fetcher, nullptr); });
  expect(fetch.returns(), {.rule = "error-taken-for-running",
                           .message = "the kernel has faulted, and fetch() is still waiting for it",
                           .why = "A kernel that has faulted sets no flag. Only the status "
                                  "cudaErrorNotReady means that the kernel is still running.",
                           .at = "fetch"});
  expect(code == cudaErrorIllegalAddress,
         {.rule = "error-ignored",
          .message =
              "the kernel faulted, but fetch() did not throw a CudaError with that fault's code",
          .why = "The caller can learn of the fault only from the status that the query returned.",
          .at = "fetch"});
  stop(answer(), fetcher);
}

GRADE(clean_shutdown, "reports a kernel that has reached its deadline", "when-the-kernel-dies") {
  use_primary_context();
  const DeviceArray on_device(random_values(1, 1, 9999));
  void* const fetcher = start(answer(), 0);
  complete([] { cuCtxSynchronize(); }, never_stops("serve"));
  bool is_runtime_error = false;
  Attempt fetch([&] {
    try {
      answer().fetch(fetcher, on_device.data());
    } catch (const std::runtime_error&) {
      is_runtime_error = true;
      throw;
    }
  });
  const char* const why =
      "A query returns cudaSuccess when the stream is empty. The kernel has then ended, so no more "
      "replies will come.";
  expect(fetch.returns(),
         {.rule = "waits-for-ended-kernel",
          .message = "the kernel reached its deadline, and fetch() still waits for it",
          .why = why,
          .at = "fetch"});
  expect(
      fetch.error().has_value(),
      {.rule = "stale-result",
       .message = "the kernel reached its deadline without a reply, but fetch() returned a value",
       .why = why,
       .at = "fetch"});
  expect(is_runtime_error,
         {.rule = "wrong-exception",
          .message = "the kernel reached its deadline, and fetch() threw something other than "
                     "std::runtime_error",
          .why = "The caller catches the type that the comment above fetch() names.",
          .at = "fetch"});
  stop(answer(), fetcher);
  expect_no_leaks();
}

GRADE(clean_shutdown, "a kernel that gets tasks does not reach its deadline",
      "waiting-in-the-kernel", "[sim]") {
  use_primary_context();
  const DeviceArray on_device(random_values(1, 1, 9999));
  void* const fetcher = start(answer());
  expect_busy_kernel_stays(answer_kernels().at(0), 1, "serve",
                           [&](unsigned) { answer().fetch(fetcher, on_device.data()); });
  stop(answer(), fetcher);
}

GRADE(clean_shutdown, "returns a reply that came just before the kernel ended",
      "when-the-kernel-dies", "[sim]") {
  use_primary_context();
  const std::vector<int> values = random_values(1, 1, 9999);
  const DeviceArray on_device(values);
  HeldKernel held;
  void* fetcher = nullptr;
  // With a limit of 0 seconds, the kernel serves a task that is already there and then ends.
  held.construct([&] { fetcher = answer().start(0); }, "Fetcher");

  run_during_query(held);
  int value = 0;
  Attempt fetch([&] { value = answer().fetch(fetcher, on_device.data()); });
  if (!fetch.returns()) held.release();  // It may learn of the end without a query.
  expect(fetch.returns(), task_never_done(1, "fetch"));

  // An answer that made its kernel run before there was a task is right to throw.
  const auto kernels = answer_kernels();
  const bool served = !kernels.empty() && simulator().activity(kernels.back().id).global_writes > 1;
  expect(!served || !fetch.error(),
         {.rule = "last-answer-lost",
          .message =
              "the kernel replied and then ended, but fetch() threw: " + fetch.error().value_or(""),
          .why = "The kernel continues to run between your read of the flag and your query. So a "
                 "kernel that has ended may still have replied.",
          .at = "fetch"});
  expect(fetch.error() || value == values[0],
         {.rule = "wrong-result",
          .message = fmt::format("fetched {}, not {}", value, values[0]),
          .at = "fetch"});

  complete([] { cuCtxSynchronize(); }, never_stops("serve"));
  Attempt next([&] { answer().fetch(fetcher, on_device.data()); });
  expect(next.returns() && next.error(),
         {.rule = "stale-result",
          .message = "the kernel ended after one task, and the next fetch() did not throw",
          .why = "A reply belongs to this task only if `done` has this task's number.",
          .at = "fetch"});
}

}  // namespace hostside::grading::clean_shutdown_grader
