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
#ifdef STARTER
  // TODO: about 1 line.
  return 0;
#else
  // Without the cast to unsigned, a negative value would fill the upper half with ones.
  return Word{task} << 32 | static_cast<unsigned>(value);
#endif
}

/// Runs as one block of `threads` threads. Whenever input[i] has a new task, thread i stores that
/// word in output[threads - 1 - i]. Each thread sleeps between its reads, and uses no fence.
/// A thread ends when its word's task is `quit`, or when one wait lasts longer than a Deadline.
__global__ void serve(Mailbox* box) {
#ifdef STARTER
  // TODO: about 14 lines.
#else
  const volatile Word& input = box->input[threadIdx.x];
  volatile Word& output = box->output[threads - 1 - threadIdx.x];
  for (unsigned last = 0;;) {
    const Deadline deadline;
    Word word = input;  // The read that finds the task also fetches its value.
    for (unsigned nap = 32; task_of(word) == last; nap = min(2 * nap, 1024U)) {
      if (deadline.passed()) return;
      __nanosleep(nap);
      word = input;
    }
    last = task_of(word);
    if (last == quit) return;
    output = word;
  }
#endif
}

/// Posts the `threads` ints of `input` with the number `task`. It returns when it has put the whole
/// reply in `output`.
/// Advice: wait with a HostWait on `box.stream`. A loop with no CUDA query gets a warning.
void ask(Mailbox& box, unsigned task, const int* input, int* output) {
#ifdef STARTER
  // TODO: about 9 lines.
#else
  // Relaxed is enough: no word is a flag for any other data.
  for (unsigned i = 0; i < threads; ++i) {
    std::atomic_ref(box.input[i]).store(pack(task, input[i]), std::memory_order_relaxed);
  }
  HostWait wait(box.stream);
  for (unsigned i = 0; i < threads; ++i) {
    const std::atomic_ref reply(box.output[i]);
    while (task_of(reply.load(std::memory_order_relaxed)) != task) wait.pause();
    output[i] = value_of(reply.load(std::memory_order_relaxed));
  }
#endif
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
