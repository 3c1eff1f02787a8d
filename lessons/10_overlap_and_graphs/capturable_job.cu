// Fix this code. It is right if queue_job is called for each job, with a blocking stream. It is
// wrong if queue_job is captured once, and the graph is replayed for each job. It then has three
// mistakes, and no call reports an error.

#include "common/cuda/check.hpp"

/// The pointers stay the same from job to job. The values in the pinned memory change.
struct Job {
  int size;  // At least 1.

  const int* samples;  // Pinned: `size` ints.
  const int* gain;     // Pinned: one int.
  int* total;          // Pinned: one int, for the result.

  // Device memory of the same sizes, which you may use in any way. It is not initialised.
  int* device_samples;
  int* device_gain;
  int* device_total;
};

__global__ void amplify(int* samples, int size, int gain) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) samples[i] *= gain;
}

__global__ void add_up(const int* samples, int size, int* total) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) atomicAdd(total, samples[i]);
}

/// Queues work in `stream` that multiplies each sample by `*gain`, and stores the sum in `*total`.
/// It does not wait. Other jobs, with their own memory, may be running in other streams.
///
/// The stream may be of any kind. If it is under capture, nothing may run until the graph is
/// launched. Each replay must use the samples and the gain that are in memory when it runs.
void queue_job(const Job& job, cudaStream_t stream) {
  const int blocks = (job.size + 255) / 256;
  const auto copy = [&](int* to, const int* from, int count) {
    HOSTSIDE_CHECK(cudaMemcpyAsync(to, from, count * sizeof(int), cudaMemcpyDefault, stream));
  };
  copy(job.device_samples, job.samples, job.size);
  // TODO: each replay must do the whole job, with the values of that job (about 6 lines). You may
  // also change the kernels.
  HOSTSIDE_CHECK(cudaMemset(job.device_total, 0, sizeof(int)));
  amplify<<<blocks, 256, 0, stream>>>(job.device_samples, job.size, *job.gain);
  HOSTSIDE_CHECK(cudaGetLastError());
  add_up<<<blocks, 256>>>(job.device_samples, job.size, job.device_total);
  HOSTSIDE_CHECK(cudaGetLastError());
  copy(job.total, job.device_total, 1);
}
