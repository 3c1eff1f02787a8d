// This function runs a list of jobs, and continues after a job that fails. When a job's kernel
// faults, the function reports the wrong job. It then continues on a GPU that it can no longer use.
// Fix the function.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <vector>

/// A job makes runtime calls, and returns the first error that it sees. It may launch kernels and
/// return without waiting for them, even when it returns an error.
using Job = cudaError_t (*)();

enum class Result {
  done,     ///< The job succeeded, and so did its kernels.
  failed,   ///< The job returned an error, but CUDA is still usable.
  fatal,    ///< One of its kernels faulted, in any way. Only a new process can use CUDA again.
  not_run,  ///< The job came after a fatal job.
};

/// Runs the jobs in order, and gives each job's result.
///
/// - After a failed job it continues. The last-error slot is empty when the next job starts.
/// - After a fatal job it runs no more jobs.
std::vector<Result> run_jobs(const std::vector<Job>& jobs) {
  std::vector<Result> results(jobs.size(), Result::not_run);

  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const cudaError_t returned = jobs[i]();

    // TODO: a job whose kernel faults must get the result `fatal`, and must be the last job that
    // runs (about 4 lines).

    results[i] = returned == cudaSuccess ? Result::done : Result::failed;
    if (returned != cudaSuccess) cudaGetLastError();
  }
  return results;
}
