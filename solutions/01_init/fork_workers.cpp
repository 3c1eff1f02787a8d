// This code starts one worker process for each GPU. It looks right, but no worker can use CUDA.

#include <cuda.h>
#include <sys/wait.h>
#include <unistd.h>

/// Given: runs `work()` in a child process, waits for the child, and returns the result of
/// `work()`. That result must be from 0 to 255. Returns -1 if the child did not start, or crashed.
template <typename Work>
int run_in_child(Work work) {
  const pid_t child = fork();
  if (child == 0) _exit(work());
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) return -1;
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/// Given: starts the driver in the calling process, and counts the devices that it can use.
int count_usable_devices() {
  int count = 0;
  if (cuInit(0) != CUDA_SUCCESS || cuDeviceGetCount(&count) != CUDA_SUCCESS) return 0;
  return count;
}

/// Calls `job(ordinal)` once for each device, and returns how many of the jobs returned true.
///
/// - Each job runs in a child process of its own, in which the driver has been started.
/// - With no GPU, no job runs.
/// - The caller has not started CUDA, and must be able to fork more workers afterwards.
int run_on_every_device(bool (*job)(int ordinal)) {
#ifdef STARTER
  // TODO: every worker that this function forks must be able to use CUDA (about 1 line).
  const int count = count_usable_devices();
#else
  // Counting starts the driver, and no call undoes that. So a child process counts, and the driver
  // never starts in the parent.
  const int count = run_in_child(count_usable_devices);
#endif

  int succeeded = 0;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    const int result = run_in_child([&] { return cuInit(0) == CUDA_SUCCESS && job(ordinal); });
    if (result == 1) ++succeeded;
  }
  return succeeded;
}
