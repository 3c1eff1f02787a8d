// A faster doorbell. Each word holds its own task number, so no fence is needed.

#include <atomic>
#include <cstdint>
#include <thread>

#include "common/cuda/pinned_buffer.hpp"
#include "common/cuda/stream.hpp"
#include "lessons/11_persistent_kernels/deadline.cuh"
#include "lessons/11_persistent_kernels/host_wait.hpp"

constexpr unsigned threads = 64;
constexpr unsigned quit = ~0U;

/// The upper 32 bits hold a task's number, from 1. The lower 32 bits hold one value of that task.
using Word = std::uint64_t;

__host__ __device__ inline unsigned task_of(Word word) { return static_cast<unsigned>(word >> 32); }
__host__ __device__ inline int value_of(Word word) { return static_cast<int>(word); }

struct Mailbox {
  Word input[threads];   // The host writes these.
  Word output[threads];  // The kernel writes these.
  cudaStream_t stream;   // The kernel's stream. Only the host uses this member.
};

/// Returns the word for which task_of() returns `task` and value_of() returns `value`.
Word pack(unsigned task, int value) {
  // TODO: about 1 line.
  return 0;
}

/// Runs as one block of `threads` threads. Whenever input[i] has a new task, thread i stores that
/// word in output[threads - 1 - i]. Each thread sleeps between its reads, and uses no fence.
/// A thread ends when its word's task is `quit`, or when one wait lasts longer than a Deadline.
__global__ void serve(Mailbox* box) {
  // TODO: about 14 lines.
}

/// Posts the `threads` ints of `input` with the number `task`. It returns when it has put the whole
/// reply in `output`.
/// Advice: wait with a HostWait on `box.stream`. A loop with no CUDA query gets a warning.
void ask(Mailbox& box, unsigned task, const int* input, int* output) {
  // TODO: about 9 lines.
}

// You do not need to change this class.
class Reverser {
 public:
  Reverser() {
    box_[0] = {};
    box_[0].stream = stream_.get();
    serve<<<1, threads, 0, stream_.get()>>>(box_.device_data());
    HOSTSIDE_CHECK(cudaGetLastError());
  }

  ~Reverser() {
    for (Word& word : box_[0].input) std::atomic_ref(word).store(pack(quit, 0));
    HOSTSIDE_WARN(cudaStreamSynchronize(stream_.get()));
  }

  void run(const int* input, int* output) { ask(box_[0], ++task_, input, output); }

 private:
  hostside::Stream stream_;
  hostside::PinnedBuffer<Mailbox> box_{1};
  unsigned task_ = 0;
};
