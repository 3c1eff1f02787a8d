#include <cstddef>
#include <string>
#include <vector>

#include "common/grading/grading.hpp"
#include "tests/lessons/02_error_checks/errors.hpp"
#include "tests/lessons/02_error_checks/sticky_errors/adapter.hpp"
#include "tests/lessons/02_error_checks/sticky_errors/kernels.hpp"

namespace hostside::grading::sticky_errors_grader {
namespace {

using exercises::sticky_errors::Calls;
using exercises::sticky_errors::launch_increment;
using exercises::sticky_errors::launch_trap;
using Job = cudaError_t (*)();
using Results = std::vector<std::string>;

constexpr const char* function = "run_jobs";
constexpr const char* why_no_list =
    "There are many sticky errors, and new hardware adds more. After any sticky error, every wait "
    "fails.";

int* counter = nullptr;
int late_jobs_run = 0;
int failing_jobs_run = 0;
bool has_faulted = false;

cudaError_t healthy_job() { return launch_increment(counter); }

cudaError_t greedy_job() {
  void* data = nullptr;
  return cudaMalloc(&data, too_many_bytes);
}

cudaError_t null_pointer_job() { return launch_increment(nullptr); }

cudaError_t trapping_job_that_waits() {
  launch_trap();
  return cudaDeviceSynchronize();
}

cudaError_t faulting_job_that_rejects_its_input() {
  launch_increment(nullptr);
  return cudaErrorInvalidValue;
}

cudaError_t misaligned_job() {
  return launch_increment(reinterpret_cast<int*>(reinterpret_cast<char*>(counter) + 1));
}

cudaError_t rare_fault_job() {
  const cudaError_t launched = launch_increment(nullptr);
  // The answer's own wait is made to fail, so it would not let the kernel run.
  cuCtxSynchronize();
  has_faulted = true;
  return launched;
}

cudaError_t job_with_its_own_stream() {
  cudaStream_t stream = nullptr;
  const cudaError_t created = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return created != cudaSuccess ? created : launch_increment(counter, stream);
}

cudaError_t missing_device_job() {
  ++failing_jobs_run;
  return cudaSetDevice(1000);
}

/// Its error is in no slot.
cudaError_t job_that_rejects_its_input() {
  ++failing_jobs_run;
  return cudaErrorInvalidValue;
}

cudaError_t job_that_handles_an_error() {
  greedy_job();
  return cudaSuccess;
}

cudaError_t late_job() {
  ++late_jobs_run;
  return healthy_job();
}

DeviceArray<int> make_counter() {
  use_primary_context();
  // Two values, so that a misaligned access stays inside the array.
  DeviceArray<int> array(std::vector{0, 0});
  counter = array.data();
  return array;
}

void expect_result_count(const Results& results, std::size_t jobs) {
  expect(results.size() == jobs,
         {.rule = "wrong-result",
          .message = fmt::format("gave {} results for {} jobs", results.size(), jobs),
          .at = function});
}

/// Runs `culprit` among healthy jobs. `deed` completes "job 2 ...".
void expect_fatal(const Calls& calls, Job culprit, const char* deed, const char* rule,
                  const char* why) {
  make_counter();
  tolerate("illegal-address");
  tolerate("kernel-trap");
  tolerate("misaligned-address");
  const auto index = random_between<std::size_t>(1, 3);
  std::vector<Job> jobs(index, healthy_job);
  jobs.insert(jobs.end(), {culprit, late_job, late_job});

  const Results results = calls.run(jobs);
  expect_result_count(results, jobs.size());
  expect(results[index] == "fatal",
         {.rule = results[index] == "done" ? "fault-missed" : rule,
          .message = fmt::format("job {} {}, and its result is `{}`", index, deed, results[index]),
          .why = why,
          .at = function});
  expect(late_jobs_run == 0,
         {.rule = "carried-on-after-fault",
          .message = fmt::format("continued with job {} after job {} was fatal", index + 1, index),
          .why = "A sticky error lasts until the process ends. You cannot rely on cudaGetLastError "
                 "or cudaDeviceReset to remove it.",
          .at = function});

  Results expected(index, "done");
  expected.insert(expected.end(), {"fatal", "not_run", "not_run"});
  expect_values(results, expected,
                {.rule = "wrong-result", .message = "the results are wrong", .at = function});
}

void expect_results(const Results& results, const Results& expected, const char* rule,
                    const char* why) {
  expect_result_count(results, expected.size());
  expect_values(results, expected,
                {.rule = rule, .message = "the results are wrong", .why = why, .at = function});
}

}  // namespace

GRADE(sticky_errors, "stops at the job whose kernel faulted", "ordinary-and-sticky-errors",
      "[faults]") {
  expect_fatal(answer(), null_pointer_job, "launched a kernel that used a null pointer",
               "sticky-taken-for-ordinary",
               "A job can return before its kernel runs. The next call that waits reports the "
               "fault. After that, every call that needs the device fails.");
}

GRADE(sticky_errors, "continues after an ordinary error", "ordinary-and-sticky-errors") {
  const DeviceArray<int> count = make_counter();
  std::vector<Job> jobs(random_between(3, 5), healthy_job);
  const auto index = random_between<std::size_t>(0, jobs.size() - 2);
  jobs[index] = greedy_job;
  Results calculated(jobs.size(), "done");
  calculated[index] = "failed";

  const Results results = answer().run(jobs);
  expect_result_count(results, jobs.size());
  expect(results[index] == "failed",
         {.rule = "ordinary-error-misjudged",
          .message = fmt::format("job {} only ran out of memory, and its result is `{}`", index,
                                 results[index]),
          .why = "A refused call does nothing, so it damages nothing. Its error is still in the "
                 "last-error slot, but a later wait does not return that error.",
          .at = function});
  expect(results[index + 1] != "failed",
         {.rule = "last-error-left-set",
          .message = fmt::format(
              "job {} is correct, but failed with the error that job {} left in the slot",
              index + 1, index),
          .why = "A job that checks its launch reports any error that is in the last-error slot.",
          .at = function});

  const int healthy_jobs = static_cast<int>(jobs.size()) - 1;
  const int kernels_run = count.download().front();
  expect_like_reference(
      results, reference().run(jobs), calculated,
      {.rule = "wrong-result", .message = "the results are wrong", .at = function});
  expect(kernels_run == healthy_jobs,
         {.rule = "wrong-result",
          .message = fmt::format("{} correct jobs ran {} kernels", healthy_jobs, kernels_run),
          .at = function});
}

GRADE(sticky_errors, "stops at a kernel that aborts", "ordinary-and-sticky-errors", "[faults]") {
  expect_fatal(answer(), trapping_job_that_waits,
               "aborted its kernel and returned cudaErrorLaunchFailure",
               "sticky-taken-for-ordinary",
               "An illegal address is only one of many sticky errors. After any sticky error, the "
               "next call that needs the device also fails.");
}

GRADE(sticky_errors, "finds a fault in a job that returned an ordinary error",
      "ordinary-and-sticky-errors", "[faults]") {
  expect_fatal(answer(), faulting_job_that_rejects_its_input,
               "launched a kernel that faults and then returned cudaErrorInvalidValue",
               "fault-missed", "A job that returns an error may have launched kernels before it.");
}

GRADE(sticky_errors, "stops at a misaligned address", "ordinary-and-sticky-errors",
      "[sim][faults]") {
  expect_fatal(answer(), misaligned_job, "launched a kernel that used a misaligned address",
               "sticky-taken-for-ordinary", why_no_list);
}

GRADE(sticky_errors, "stops at a fault that only newer hardware has", "ordinary-and-sticky-errors",
      "[sim][faults]") {
  // The kernel really faults, so any method sees it. These calls report it with a rare code.
  const InjectedFailure failure(
      [](const sim::Call& call) {
        return has_faulted &&
               is_answer_call(call, {"cuCtxSynchronize", "cuStreamSynchronize", "cuMemAlloc"});
      },
      InjectedFailure::every_time, CUDA_ERROR_TENSOR_MEMORY_LEAK);
  expect_fatal(answer(), rare_fault_job,
               "launched a kernel that failed with cudaErrorTensorMemoryLeak",
               "sticky-taken-for-ordinary", why_no_list);
}

GRADE(sticky_errors, "finds a fault in the only job", "ordinary-and-sticky-errors", "[faults]") {
  make_counter();
  tolerate("illegal-address");
  expect_result_count(answer().run({}), 0);
  expect_results(answer().run({null_pointer_job}), {"fatal"}, "fault-missed",
                 "The kernels of the first job and of the last job can fault too.");
}

GRADE(sticky_errors, "uses the job's return value for an ordinary error",
      "ordinary-and-sticky-errors") {
  make_counter();
  expect_results(
      answer().run({missing_device_job, healthy_job, job_that_rejects_its_input, missing_device_job,
                    healthy_job, job_that_handles_an_error}),
      {"failed", "done", "failed", "failed", "done", "done"}, "ordinary-error-misjudged",
      "While CUDA is usable, a job has failed only if it returns an error. That error may not be "
      "in the last-error slot. The slot may also hold an error that the job has handled.");
  expect(failing_jobs_run == 3,
         {.rule = "wrong-result",
          .message = fmt::format("made {} calls to run 3 failing jobs", failing_jobs_run),
          .at = function});
}

GRADE(sticky_errors, "waits for all of a job's kernels", "ordinary-and-sticky-errors", "[sim]") {
  make_counter();
  answer().run({job_with_its_own_stream});
  for (const sim::Operation& kernel : answer_operations(sim::Operation::Kind::kernel)) {
    expect(kernel.awaited,
           {.rule = "fault-missed",
            .message = "did not wait for a kernel that a job put in a stream of its own",
            .why = "A device has many queues of work, which are called streams. Only a wait for "
                   "the whole device is sure to report a fault in any stream.",
            .at = function});
  }
}

}  // namespace hostside::grading::sticky_errors_grader
