#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <new>
#include <set>
#include <vector>

#include "common/grading/grading.hpp"
#include "tests/lessons/01_init/fork_workers/adapter.hpp"
#include "tests/lessons/01_init/machine.hpp"

namespace hostside::grading::fork_workers_grader {
namespace {

using exercises::fork_workers::Calls;

struct Visit {
  int ordinal;
  pid_t process;
  bool driver_started;
};

/// In memory that children share with the test, since they cannot report for themselves.
struct Logbook {
  static constexpr int capacity = 256;
  int failing_ordinal = -1;
  int crashing_ordinal = -1;
  std::atomic<int> starts{0};
  std::atomic<int> size{0};
  std::array<Visit, capacity> visits{};
};

Logbook* logbook = nullptr;

bool job(int ordinal) {
  const int index = logbook->size++;
  if (index < Logbook::capacity) logbook->visits[index] = {ordinal, getpid(), driver_is_started()};
  if (ordinal == logbook->crashing_ordinal) std::raise(SIGKILL);
  return ordinal != logbook->failing_ordinal;
}

struct Run {
  int succeeded;
  std::vector<Visit> visits;
};

Run run_jobs(const Calls& calls, int failing_ordinal = -1, int crashing_ordinal = -1) {
  void* const memory =
      mmap(nullptr, sizeof(Logbook), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  REQUIRE(memory != MAP_FAILED);
  logbook = new (memory)
      Logbook{.failing_ordinal = failing_ordinal, .crashing_ordinal = crashing_ordinal};
  const int succeeded = calls.run(job);
  const int size = std::min(logbook->size.load(), Logbook::capacity);
  return {succeeded, {logbook->visits.begin(), logbook->visits.begin() + size}};
}

void expect_workers(const Run& run) {
  std::set<pid_t> processes{getpid()};
  for (const Visit& visit : run.visits) {
    expect(processes.insert(visit.process).second,
           {.rule = "job-shares-a-process",
            .message = fmt::format("job {} did not get a child process of its own", visit.ordinal),
            .why = "Each worker is a separate process, so that its failure cannot harm the others.",
            .at = "run_on_every_device"});
    expect(visit.driver_started,
           {.rule = "driver-not-initialised",
            .message = fmt::format("job {} ran in a process with no started driver", visit.ordinal),
            .why = "cuInit starts the driver for one process only. Each worker must call "
                   "cuInit itself, and that call can fail.",
            .at = "run_on_every_device"});
  }
  expect(!driver_is_started(),
         {.rule = "parent-initialised",
          .message = "started the driver in the parent process",
          .why = "No call undoes cuInit. A child that is forked after cuInit cannot use CUDA.",
          .at = "run_on_every_device"});
}

void expect_one_job_each(const Run& run, int count, int succeeded) {
  std::vector<int> jobs_of_device(count);
  for (const Visit& visit : run.visits) {
    if (visit.ordinal >= 0 && visit.ordinal < count) ++jobs_of_device[visit.ordinal];
  }
  expect(
      std::ssize(run.visits) == count && std::ranges::count(jobs_of_device, 1) == count,
      {.rule = "wrong-jobs",
       .message = fmt::format("ran {} jobs, for {} of the machine's {} devices", run.visits.size(),
                              count - std::ranges::count(jobs_of_device, 0), count),
       .why = "Only a process that has started the driver can count the devices. A child has "
              "its own copy of each variable, so the parent does not see the child's changes.",
       .at = "run_on_every_device"});
  expect(
      run.succeeded == succeeded,
      {.rule = "wrong-result",
       .message = fmt::format("returned {}, but {} jobs returned true", run.succeeded, succeeded),
       .at = "run_on_every_device"});
}

}  // namespace

GRADE(fork_workers, "gives each worker a driver that works", "you-cannot-undo-cuinit") {
  const Run run = run_jobs(answer());
  expect_workers(run);
  const int expected = run_jobs(reference()).succeeded;
  REQUIRE(expected == count_devices());
  expect_one_job_each(run, expected, expected);
}

GRADE(fork_workers, "continues after a job that fails", "you-cannot-undo-cuinit", "[sim]") {
  const int count = random_between(3, 4);
  install_devices(count);
  const Run run = run_jobs(answer(), random_between(0, count - 2));
  expect_workers(run);
  expect_one_job_each(run, count, count - 1);
}

GRADE(fork_workers, "does not count a job that crashes", "you-cannot-undo-cuinit", "[sim]") {
  install_devices(3);
  // Twice, since the caller may fork more workers afterwards.
  for (const int crashing : {0, 2}) {
    const Run run = run_jobs(answer(), -1, crashing);
    expect_workers(run);
    expect_one_job_each(run, 3, 2);
  }
}

GRADE(fork_workers, "runs no job in a worker whose driver did not start", "what-must-come-first",
      "[sim]") {
  install_devices(3);
  // Counted in the logbook, because each child has its own copy of everything else.
  const InjectedFailure failure(
      [](const sim::Call& call) {
        return is_answer_call(call, {"cuInit"}) && ++logbook->starts == 2;
      },
      InjectedFailure::every_time, CUDA_ERROR_OUT_OF_MEMORY);
  expect_workers(run_jobs(answer()));
}

GRADE(fork_workers, "runs no job when there is no GPU", "finding-the-devices") {
  hide_all_devices();
  expect_one_job_each(run_jobs(answer()), 0, 0);
}

}  // namespace hostside::grading::fork_workers_grader
