// Sends 16 MiB to the device, through a kernel, and back, in two ways. Run it with
// `./course profile`, which shows an estimated time for each of the two named ranges.

#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <array>
#include <cstddef>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"
#include "common/cuda/pinned_buffer.hpp"
#include "common/cuda/stream.hpp"

constexpr std::size_t chunks = 8;
constexpr std::size_t chunk_size = 1 << 18;

__global__ void halve(double* values) { values[blockIdx.x * blockDim.x + threadIdx.x] /= 2; }

void queue_round_trip(double* host, double* device, std::size_t count, cudaStream_t stream) {
  const std::size_t bytes = count * sizeof(double);
  HOSTSIDE_CHECK(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream));
  halve<<<count / 256, 256, 0, stream>>>(device);
  HOSTSIDE_CHECK(cudaGetLastError());
  HOSTSIDE_CHECK(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream));
}

int main() {
  hostside::PinnedBuffer<double> host(chunks * chunk_size);
  hostside::DeviceBuffer<double> device(chunks * chunk_size);
  const std::array<hostside::Stream, chunks> streams;
  std::fill(host.begin(), host.end(), 1.0);

  // A kernel's first launch is slow, so keep it out of the comparison.
  queue_round_trip(host.data(), device.data(), 256, streams[0].get());
  streams[0].synchronize();

  nvtxRangePushA("all at once");
  queue_round_trip(host.data(), device.data(), host.size(), streams[0].get());
  streams[0].synchronize();
  nvtxRangePop();

  nvtxRangePushA("in chunks");
  for (std::size_t i = 0; i < chunks; ++i) {
    const std::size_t first = i * chunk_size;
    queue_round_trip(host.data() + first, device.data() + first, chunk_size, streams[i].get());
  }
  HOSTSIDE_CHECK(cudaDeviceSynchronize());
  nvtxRangePop();
}
