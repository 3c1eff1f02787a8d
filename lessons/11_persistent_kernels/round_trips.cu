// Runs 1,000 small tasks, for ./course profile. Each task reverses 64 ints.
//
// By default, each task is one launch and one wait. With -D ANSWER=FILE, the program uses the class
// Reverser of that file. FILE is an answer to doorbell.cu or to tagged_words.cu.

#include <algorithm>
#include <array>
#include <cstdio>

#include "common/cuda/pinned_buffer.hpp"
#include "common/cuda/stream.hpp"

constexpr unsigned row_size = 64;
constexpr int tasks = 1000;

#ifdef ANSWER
#define QUOTED(text) #text
#define PATH_OF(macro) QUOTED(macro)
#include PATH_OF(ANSWER)
#else
struct Row {
  int values[row_size];
};

__global__ void reverse(const __grid_constant__ Row input, int* output) {
  output[threadIdx.x] = input.values[row_size - 1 - threadIdx.x];
}

class Reverser {
 public:
  void run(const int* input, int* output) {
    Row row{};
    std::copy_n(input, row_size, row.values);
    reverse<<<1, row_size, 0, stream_.get()>>>(row, result_.device_data());
    HOSTSIDE_CHECK(cudaGetLastError());
    stream_.synchronize();
    std::copy_n(result_.data(), row_size, output);
  }

 private:
  hostside::Stream stream_;
  hostside::PinnedBuffer<int> result_{row_size};
};
#endif

int main() {
  Reverser reverser;
  std::array<int, row_size> input{};
  std::array<int, row_size> output{};
  for (int task = 1; task <= tasks; ++task) {
    input.front() = task;
    reverser.run(input.data(), output.data());
    if (output.back() != task) {
      std::fprintf(stderr, "Task %d has a wrong result.\n", task);
      return 1;
    }
  }
  std::printf("%d tasks are done.\n", tasks);
}
