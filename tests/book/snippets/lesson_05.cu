#include <algorithm>
#include <cstddef>
#include <vector>

#include "tests/book/snippets/snippet.hpp"

namespace lesson_05 {

__global__ void count_threads(int* counter) { atomicAdd(counter, 1); }

TEST_CASE("05: a stream does its work in order") {
  hostside::DeviceBuffer<int> memory(1);
  int* const counter = memory.data();
  cudaStream_t stream = nullptr;
  HOSTSIDE_CHECK(cudaStreamCreate(&stream));
  HOSTSIDE_CHECK(cudaMemsetAsync(counter, 0, sizeof(int), stream));
  count_threads<<<4, 64, 0, stream>>>(counter);
  HOSTSIDE_CHECK(cudaGetLastError());
  HOSTSIDE_CHECK(cudaStreamSynchronize(stream));
  HOSTSIDE_CHECK(cudaStreamDestroy(stream));
  CHECK(read_int(counter) == 256);
}

/// Every pixel of a frame holds the frame's number.
struct Camera {
  std::vector<int> buffer = std::vector<int>(1024);
  int frames = 0;

  int* pixels() { return buffer.data(); }
  bool take_frame() {
    std::fill(buffer.begin(), buffer.end(), ++frames);
    return frames <= 3;
  }
};

TEST_CASE("05: one registration serves many copies") {
  Camera camera;
  const std::size_t frame_bytes = camera.buffer.size() * sizeof(int);
  hostside::DeviceBuffer<int> memory(camera.buffer.size());
  int* const frame = memory.data();
  HOSTSIDE_CHECK(cudaHostRegister(camera.pixels(), frame_bytes, cudaHostRegisterDefault));
  while (camera.take_frame()) {
    HOSTSIDE_CHECK(cudaMemcpy(frame, camera.pixels(), frame_bytes, cudaMemcpyHostToDevice));
    CHECK(read_int(frame) == camera.frames);
  }
  HOSTSIDE_CHECK(cudaHostUnregister(camera.pixels()));
}

__global__ void find_zero(const int* samples, unsigned count, int* found) {
  if (threadIdx.x < count && samples[threadIdx.x] == 0) *found = 1;
}

TEST_CASE("05: a kernel writes its result to pinned memory") {
  std::vector<int> values(64, 7);
  values[40] = 0;
  hostside::DeviceBuffer<int> memory(values);
  hostside::PinnedBuffer<int> result(1);
  const int* const samples = memory.data();
  int* const found = result.data();
  *found = 0;
  find_zero<<<1, 64>>>(samples, 64, found);
  HOSTSIDE_CHECK(cudaGetLastError());
  HOSTSIDE_CHECK(cudaDeviceSynchronize());
  const bool has_zero = *found != 0;
  CHECK(has_zero);
}

TEST_CASE("05: a 2D copy downloads one column") {
  const double values[] = {1, 2, 3, 4, 5, 6};
  const std::size_t row_bytes = 2 * sizeof(double);
  const std::size_t rows = 3;
  const int x = 1;
  double* matrix = nullptr;
  std::size_t pitch = 0;
  HOSTSIDE_CHECK(cudaMallocPitch(&matrix, &pitch, row_bytes, rows));
  HOSTSIDE_CHECK(
      cudaMemcpy2D(matrix, pitch, values, row_bytes, row_bytes, rows, cudaMemcpyHostToDevice));
  std::vector<double> column(rows);
  HOSTSIDE_CHECK(cudaMemcpy2D(column.data(), sizeof(double), matrix + x, pitch, sizeof(double),
                              rows, cudaMemcpyDeviceToHost));
  HOSTSIDE_CHECK(cudaFree(matrix));
  const std::vector<double> expected{2, 4, 6};
  CHECK(column == expected);
}

struct Node {
  int value;
  const Node* next;
};

__global__ void sum_list(const Node* node, int* sum) {
  *sum = 0;
  for (; node != nullptr; node = node->next) *sum += node->value;
}

TEST_CASE("05: a kernel follows a list in managed memory", "[managed]") {
  hostside::DeviceBuffer<int> memory(1);
  int* const device_sum = memory.data();
  Node* nodes = nullptr;
  HOSTSIDE_CHECK(cudaMallocManaged(&nodes, 2 * sizeof(Node)));
  nodes[0] = {.value = 3, .next = &nodes[1]};
  nodes[1] = {.value = 4, .next = nullptr};
  sum_list<<<1, 1>>>(nodes, device_sum);
  HOSTSIDE_CHECK(cudaGetLastError());
  int sum = 0;
  HOSTSIDE_CHECK(cudaMemcpy(&sum, device_sum, sizeof sum, cudaMemcpyDeviceToHost));
  HOSTSIDE_CHECK(cudaFree(nodes));
  CHECK(sum == 7);
}

int device_that_holds(const float* array) {
  cudaPointerAttributes attributes{};
  HOSTSIDE_CHECK(cudaPointerGetAttributes(&attributes, array));
  return attributes.device;
}

TEST_CASE("05: a pointer into an array shows its device") {
  int count = 0;
  HOSTSIDE_CHECK(cudaGetDeviceCount(&count));
  HOSTSIDE_CHECK(cudaSetDevice(count - 1));
  hostside::DeviceBuffer<float> array(10);
  CHECK(device_that_holds(array.data() + 5) == count - 1);
}

}  // namespace lesson_05
