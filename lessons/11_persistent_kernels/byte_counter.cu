// A network monitor uses this class to count how often each byte value occurs in its packets.
//
// A user writes:
//
//   "We have three problems with the counter.
//    1. The monitor sometimes freezes for exactly one minute. It happens only a few times after a
//       start, and never in our tests, which use small packets.
//    2. On Monday morning, the counts are often lower than they were on Friday evening.
//    3. About once a month, add() returns counts that miss a part of the newest packet. The next
//       call is right again."
//
// Find the causes, and fix them. After your fix, all of this must be true:
//
// - add() returns the counts of all packets that this ByteCounter has been given.
// - The kernel counts the bytes. While packets keep coming, one launch serves all of them.
// - When no packet has come for `idle_seconds`, the kernel ends, so that the GPU is free for other
//   work. The next packet starts the kernel again.
// - The destructor stops the kernel, waits for its end, and leaks nothing.
//
// The monitor has only one ByteCounter at a time, and uses it from one thread.
//
// Do the exercise doorbell.cu before you read on, because this file has a part of its answer.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <thread>

#include "common/cuda/pinned_buffer.hpp"
#include "common/cuda/stream.hpp"
#include "lessons/11_persistent_kernels/deadline.cuh"
#include "lessons/11_persistent_kernels/host_wait.hpp"

constexpr unsigned byte_values = 256;  // Also the number of threads in the block.
constexpr std::size_t largest_packet = 65535;
constexpr unsigned quit = ~0U;

using Count = unsigned long long;
using Counts = std::array<Count, byte_values>;

struct Mailbox {
  // The host writes these.
  unsigned posted;  // The number of the newest packet, from 1, or `quit`.
  unsigned size;
  const unsigned char* bytes;

  // The kernel writes these.
  unsigned done;  // The number of the newest packet that is included in `counts`.
  Count counts[byte_values];
};

/// Returns the number of the next packet to all threads, or `quit` if the kernel must end.
__device__ unsigned wait_for_packet(const Mailbox* box, unsigned last, unsigned idle_seconds) {
  __shared__ unsigned next;
  if (threadIdx.x == 0) {
    const volatile unsigned& posted = box->posted;
    const Deadline deadline(idle_seconds);
    unsigned seen = posted;
    while (seen == last && !deadline.passed()) {
      __nanosleep(500);
      seen = posted;
    }
    __threadfence_system();
    next = seen == last ? quit : seen;
  }
  __syncthreads();
  return next;
}

/// Adds the packet in the mailbox to `counts`, which is in shared memory.
__device__ void count_packet(const Mailbox* box, Count* counts) {
  const unsigned char* const bytes = box->bytes;
  const unsigned size = box->size;
  for (unsigned i = threadIdx.x; i < size; i += byte_values) atomicAdd(&counts[bytes[i]], 1);
  __syncthreads();
}

/// Gives the counts to the host.
__device__ void reply(Mailbox* box, const Count* counts, unsigned packet) {
  box->counts[threadIdx.x] = counts[threadIdx.x];
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    static_cast<volatile unsigned&>(box->done) = packet;
  }
}

/// Runs as one block of `byte_values` threads, and serves the packets after number `last`.
__global__ void serve(Mailbox* box, unsigned last, unsigned idle_seconds) {
  __shared__ Count counts[byte_values];
  counts[threadIdx.x] = 0;
  while ((last = wait_for_packet(box, last, idle_seconds)) != quit) {
    count_packet(box, counts);
    reply(box, counts, last);
  }
}

class ByteCounter {
 public:
  /// All counts start at zero. `idle_seconds` is at least 1.
  explicit ByteCounter(unsigned idle_seconds = 60) : idle_seconds_(idle_seconds) {
    box_[0] = {};
    launch();
  }

  ~ByteCounter() {
    std::atomic_ref(box_[0].posted).store(quit, std::memory_order_release);
    HOSTSIDE_WARN(cudaStreamSynchronize(stream_.get()));
  }

  /// Counts the bytes of one more packet. In the result, element b is the count of the value b.
  /// A packet may be empty. Throws std::length_error if it has more than `largest_packet` bytes.
  Counts add(std::span<const unsigned char> packet) {
    if (packet.size() > largest_packet) throw std::length_error("the packet is too large");
    store_packet(packet);
    std::atomic_ref(box_[0].posted).store(++packets_, std::memory_order_release);
    wait_for_reply();

    Counts counts{};
    std::copy_n(box_[0].counts, byte_values, counts.begin());
    return counts;
  }

 private:
  void launch() {
    serve<<<1, byte_values, 0, stream_.get()>>>(box_.device_data(), done(), idle_seconds_);
    HOSTSIDE_CHECK(cudaGetLastError());
  }

  void store_packet(std::span<const unsigned char> packet) {
    // Most packets are small, so the buffer grows only when it has to.
    if (packet.size() > bytes_.size()) {
      bytes_ = hostside::PinnedBuffer<unsigned char>(2 * packet.size());
    }
    std::copy(packet.begin(), packet.end(), bytes_.begin());
    box_[0].bytes = bytes_.device_data();
    box_[0].size = static_cast<unsigned>(packet.size());
  }

  void wait_for_reply() {
    QueryTimer timer;
    while (done() != packets_) {
      // ready() throws after a fault. It returns true if the kernel has ended.
      if (timer.due() && stream_.ready()) launch();
      std::this_thread::yield();
    }
  }

  unsigned done() { return std::atomic_ref(box_[0].done).load(std::memory_order_acquire); }

  hostside::Stream stream_;
  hostside::PinnedBuffer<Mailbox> box_{1};
  hostside::PinnedBuffer<unsigned char> bytes_{1500};
  unsigned idle_seconds_;
  unsigned packets_ = 0;
};
