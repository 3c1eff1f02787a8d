#pragma once

/// A time limit for one wait in a kernel. With it, a bug in the host cannot hang the GPU for ever.
class Deadline {
 public:
  /// The default is long, so that a host that is only slow never reaches it.
  __device__ explicit Deadline(unsigned seconds = 60) : end_(now() + seconds * 1'000'000'000ULL) {}

  [[nodiscard]] __device__ bool passed() const { return now() >= end_; }

 private:
  /// In nanoseconds. Unlike clock64(), it does not depend on the GPU's clock rate.
  __device__ static unsigned long long now() {
    unsigned long long time = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
  }

  unsigned long long end_;
};
