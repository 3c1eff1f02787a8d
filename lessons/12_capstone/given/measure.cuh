#pragma once

// Measures the jobs done in a second, with a server and with one launch for each job.

#include <chrono>
#include <cstddef>
#include <stdexcept>
#include <vector>

#include "common/cuda/pinned_buffer.hpp"
#include "common/cuda/stream.hpp"
#include "lessons/12_capstone/given/count.cuh"

/// The right result of a job.
inline Counts count_on_cpu(const Job& job) {
  Counts counts{};
  for (unsigned i = 0; i < job.size; ++i) {
    counts.lines += job.text[i] == '\n';
    counts.words += is_space(i == 0 ? job.before : job.text[i - 1]) && !is_space(job.text[i]);
  }
  return counts;
}

/// A file's jobs with their right results. After the last job, the first one comes again.
class Workload {
 public:
  Workload(const std::vector<Job>& jobs, const std::vector<Counts>& expected)
      : jobs_(jobs), expected_(expected) {}

  [[nodiscard]] const Job& job(std::size_t i) const { return jobs_[i % jobs_.size()]; }

  void check(std::size_t i, Counts counts) const {
    if (counts != expected_[i % jobs_.size()]) throw std::runtime_error("a timed job was wrong");
  }

 private:
  const std::vector<Job>& jobs_;
  const std::vector<Counts>& expected_;
};

/// `do_batch(first)` does `batch` jobs. Calls it once to warm up, and then for half a second.
template <typename DoBatch>
double jobs_a_second(unsigned batch, DoBatch do_batch) {
  using Clock = std::chrono::steady_clock;
  do_batch(0);
  const auto start = Clock::now();
  for (std::size_t done = 0;; done += batch) {
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    if (seconds >= 0.5) return static_cast<double>(done) / seconds;
    do_batch(done);
  }
}

static __global__ void count_one(Job job, Counts* result) {
  const Counts counts = count(job);
  if (threadIdx.x == 0) *result = counts;
}

/// To be fair to launches, the job is the kernel's argument, and there is one wait for each batch.
inline double rate_of_launches(const Workload& work, unsigned batch) {
  hostside::Stream stream;
  hostside::PinnedBuffer<Counts> results(batch);
  return jobs_a_second(batch, [&](std::size_t first) {
    for (unsigned i = 0; i < batch; ++i) {
      count_one<<<1, worker_threads, 0, stream.get()>>>(work.job(first + i), &results[i]);
    }
    HOSTSIDE_CHECK(cudaGetLastError());
    stream.synchronize();
    for (unsigned i = 0; i < batch; ++i) work.check(first + i, results[i]);
  });
}

template <typename Server>
double rate_of_server(const Workload& work, unsigned batch) {
  hostside::Stream stream;
  Server server(batch, stream.get());
  std::vector<decltype(server.submit(work.job(0)))> futures;
  return jobs_a_second(batch, [&](std::size_t first) {
    futures.clear();
    for (unsigned i = 0; i < batch; ++i) futures.push_back(server.submit(work.job(first + i)));
    for (unsigned i = 0; i < batch; ++i) work.check(first + i, futures[i].get());
  });
}
