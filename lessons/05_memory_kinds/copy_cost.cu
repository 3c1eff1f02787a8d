// Downloads 20 video frames of 4 MB each, into pageable or pinned memory. Compare the two profiles:
//
//     ./course profile lessons/05_memory_kinds/copy_cost.cu -- pageable
//     ./course profile lessons/05_memory_kinds/copy_cost.cu -- pinned

#include <cstddef>
#include <cstdio>
#include <string_view>
#include <vector>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"
#include "common/cuda/pinned_buffer.hpp"

constexpr std::size_t frame_bytes = 4'000'000;

void download_frames(char* host) {
  hostside::DeviceBuffer<char> frame(frame_bytes);
  frame.zero();
  for (int i = 0; i < 20; ++i) {
    HOSTSIDE_CHECK(cudaMemcpy(host, frame.data(), frame_bytes, cudaMemcpyDeviceToHost));
  }
}

int main(int argc, char** argv) {
  const std::string_view kind = argc == 2 ? argv[1] : "";
  if (kind == "pageable") {
    std::vector<char> host(frame_bytes);
    download_frames(host.data());
  } else if (kind == "pinned") {
    hostside::PinnedBuffer<char> host(frame_bytes);
    download_frames(host.data());
  } else {
    std::fputs("usage: copy_cost pageable|pinned\n", stderr);
    return 2;
  }
}
