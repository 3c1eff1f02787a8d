#include <algorithm>
#include <climits>
#include <initializer_list>
#include <memory>
#include <span>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/08_streams/two_stage_compaction/adapter.hpp"
#include "tests/lessons/08_streams/waiting_checks.hpp"

namespace hostside::grading::two_stage_compaction_grader {
namespace {

using Calls = exercises::two_stage_compaction::Calls;

std::vector<int> sorted(std::vector<int> jobs) {
  std::ranges::sort(jobs);
  return jobs;
}

std::vector<int> random_jobs(int count) { return random_values(count, 1, 1000); }

/// Makes the calls back to back, with no wait of the grader's in between.
std::vector<std::vector<int>> taken(const Calls& calls, const std::vector<int>& jobs,
                                    const std::vector<int>& times) {
  const CUstream stream = new_stream();
  const auto agenda = calls.make(jobs, stream);
  const HeldUntilAwaited held(stream);
  std::vector<std::vector<int>> all;
  all.reserve(times.size());
  for (const int now : times) all.push_back(sorted(calls.take(agenda.get(), now)));
  return all;
}

void check(const Calls& answer, const Calls& reference, std::vector<int> jobs,
           const std::vector<int>& times, const char* why) {
  const auto actual = taken(answer, jobs, times);
  const auto expected = taken(reference, jobs, times);
  jobs = sorted(jobs);
  for (std::size_t call = 0; call < times.size(); ++call) {
    const auto end = std::ranges::upper_bound(jobs, times[call]);
    expect_like_reference(actual[call], expected[call], {jobs.begin(), end},
                          {.rule = call == 0 ? "wrong-result" : "stale-state",
                           .message = fmt::format("call {} returned the wrong jobs for time {}",
                                                  call + 1, times[call]),
                           .why = why,
                           .at = "take_due"});
    jobs.erase(jobs.begin(), end);
  }
}

/// Puts `replacement` in place of each copy of `original` that the answer has on the device.
bool replace_on_device(const std::vector<int>& original, const std::vector<int>& replacement) {
  const std::size_t bytes = original.size() * sizeof(int);
  bool found = false;
  must(cuCtxSynchronize());
  for (const sim::Resource& memory : answer_resources(sim::Resource::Kind::device_memory)) {
    if (memory.bytes < bytes) continue;
    std::vector<int> held(original.size());
    must(cuMemcpyDtoH(held.data(), memory.handle, bytes));
    if (held != original) continue;
    must(cuMemcpyHtoD(memory.handle, replacement.data(), bytes));
    found = true;
  }
  must(cuCtxSynchronize());
  return found;
}

}  // namespace

GRADE(two_stage_compaction, "returns the jobs that are due", "two-stages") {
  on_each_device([&] {
    for (const int count : {1000, 1, 2051, 0}) {
      check(answer(), reference(), random_jobs(count),
            {count == 1 ? 1000 : random_between(300, 700)},
            "The host may read the due jobs and their count only after stage 1 and the download of "
            "the count have finished.");
    }
  });
}

GRADE(two_stage_compaction, "later calls also return the right jobs", "two-stages") {
  start_cuda();
  check(answer(), reference(), random_jobs(1500), {200, 200, 450, 0, 451, 900, 1000, 1000},
        "A call must see only the jobs that the previous call left. So it needs the packed array "
        "and the new size.");
  check(answer(), reference(), {3, INT_MAX, 0, -1, INT_MIN, 0, -7}, {-7, 0, INT_MAX - 1, INT_MAX},
        "Every int is a valid time. So you cannot use a special value to mark a removed job.");
  expect_no_leaks();
}

GRADE(two_stage_compaction, "returns without waiting for stage 2", "two-stages", "[sim]") {
  start_cuda();
  const auto agenda = answer().make(random_jobs(1500), new_stream());
  for (const int now : {300, 600}) {
    answer().take(agenda.get(), now);
    const sim::Operation last = expect_kernel_left_running(
        "take_due",
        "A wait for a stream includes all the work in the stream. A wait for an event includes "
        "only the work that was queued before the record.");
    settle();
    expect(simulator().activity(last.id).global_writes > 0,
           {.rule = "no-second-stage",
            .message = "the last kernel, which should be stage 2, packed no jobs",
            .why = "Stage 2 is the work that the caller should not have to wait for.",
            .at = last});
  }
}

GRADE(two_stage_compaction, "finds the due jobs with a kernel", "two-stages", "[sim]") {
  start_cuda();
  const CUstream stream = new_stream();
  const auto agenda = answer().make(random_jobs(1500), stream);
  for (const int now : {300, 600}) {
    const std::size_t earlier = answer_operations(sim::Operation::Kind::kernel).size();
    // Held, so that a kernel has run only if the call waited for it.
    const HeldUntilAwaited held(stream);
    answer().take(agenda.get(), now);
    const auto kernels = answer_operations(sim::Operation::Kind::kernel);
    const auto found_jobs = [](const sim::Operation& kernel) {
      return kernel.finished && simulator().activity(kernel.id).global_writes > 0;
    };
    expect(std::ranges::any_of(std::span(kernels).subspan(earlier), found_jobs),
           {.rule = "no-first-stage",
            .message = "take_due returned jobs before any of its kernels had found them",
            .why = "The jobs are in device memory, and a kernel must find the due ones. If you "
                   "search a copy on the host, the CPU does the device's work.",
            .at = "take_due"});
  }
}

GRADE(two_stage_compaction, "returns the jobs that the kernel found", "two-stages", "[sim]") {
  start_cuda();
  const std::vector<int> original = random_jobs(1500);
  const auto agenda = answer().make(original, new_stream());
  std::vector<int> jobs = random_jobs(1500);
  // An answer that lays its jobs out in another way still has the original ones.
  if (!replace_on_device(original, jobs)) jobs = original;
  std::erase_if(jobs, [](int job) { return job > 500; });
  expect(
      sorted(answer().take(agenda.get(), 500)) == sorted(jobs),
      {.rule = "no-first-stage",
       .message = "the jobs were changed on the device, and take_due did not return the new jobs",
       .why = "The jobs are in device memory, where other kernels may change them. A copy on the "
              "host then has old values.",
       .at = "take_due"});
}

GRADE(two_stage_compaction, "waits for no other stream", "what-waits") {
  start_cuda();
  const CUstream stream = new_stream();
  const auto agenda = answer().make(random_jobs(1500), stream);
  answer().take(agenda.get(), 100);
  must(cuStreamSynchronize(stream));

  StreamGate gate(CU_STREAM_LEGACY);
  // The last two calls take the last job, and then find none.
  for (const int now : {300, 600, 1000, 1000}) answer().take(agenda.get(), now);
  gate.expect_nobody_waited(waited_for_default_stream("take_due"));
}

GRADE(two_stage_compaction, "reports a call that fails", "two-stages", "[sim]") {
  start_cuda();
  std::vector<std::shared_ptr<void>> used;
  expect_failures_reported([&] {
    answer().take(used.emplace_back(answer().make(random_jobs(100), new_stream())).get(), 500);
  });
}

}  // namespace hostside::grading::two_stage_compaction_grader
