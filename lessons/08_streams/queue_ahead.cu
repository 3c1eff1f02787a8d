// Runs 1000 rounds of a calculation. The host needs one number from each round. Compare:
//
//     ./course profile lessons/08_streams/queue_ahead.cu -- wait
//     ./course profile lessons/08_streams/queue_ahead.cu -- ahead

#include <array>
#include <cstdio>
#include <string_view>

#include "common/cuda/check.hpp"
#include "common/cuda/copy.hpp"
#include "common/cuda/device_buffer.hpp"
#include "common/cuda/event.hpp"
#include "common/cuda/pinned_buffer.hpp"
#include "common/cuda/stream.hpp"

constexpr int rounds = 1000;

// An example of a short kernel. It advances a random number generator.
__global__ void advance(unsigned* state, unsigned* result) {
  unsigned value = *state;
  for (int i = 0; i < 1000; ++i) value = (value ^ (value >> 15)) * 69069 + 1;
  *state = value;
  *result = value;
}

class Calculation {
 public:
  // zero_async calls cudaMemsetAsync for the whole buffer.
  Calculation() { hostside::zero_async(state_, stream_); }

  void queue(int round) {
    // device_data() is the address at which a kernel can use the pinned buffer (lesson 05).
    advance<<<1, 1, 0, stream_.get()>>>(state_.data(), results_.device_data() + round % 2);
    HOSTSIDE_CHECK(cudaGetLastError());
    finished_[round % 2].record(stream_.get());
  }

  unsigned wait_for(int round) {
    finished_[round % 2].synchronize();
    return results_[round % 2];
  }

 private:
  hostside::Stream stream_;
  hostside::DeviceBuffer<unsigned> state_{1};
  hostside::PinnedBuffer<unsigned> results_{2};
  std::array<hostside::Event, 2> finished_;
};

unsigned wait_after_each_round(Calculation& calculation) {
  unsigned sum = 0;
  for (int round = 0; round < rounds; ++round) {
    calculation.queue(round);
    sum += calculation.wait_for(round);
  }
  return sum;
}

unsigned queue_the_next_round_first(Calculation& calculation) {
  unsigned sum = 0;
  calculation.queue(0);
  for (int round = 0; round < rounds; ++round) {
    if (round + 1 < rounds) calculation.queue(round + 1);
    sum += calculation.wait_for(round);
  }
  return sum;
}

int main(int argc, char** argv) {
  const std::string_view mode = argc == 2 ? argv[1] : "";
  if (mode != "wait" && mode != "ahead") {
    std::fputs("usage: queue_ahead wait|ahead\n", stderr);
    return 1;
  }
  Calculation calculation;
  const auto run = mode == "wait" ? wait_after_each_round : queue_the_next_round_first;
  std::printf("sum: %u\n", run(calculation));
}
