#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/05_memory_kinds/memory_checks.hpp"
#include "tests/lessons/05_memory_kinds/pitched_image/adapter.hpp"

namespace hostside::grading::pitched_image_grader {
namespace {

using exercises::pitched_image::Rows;

std::vector<int> read_rows(Rows rows, int width, int height) {
  const std::size_t row_bytes = width * sizeof(int);
  std::vector<int> pixels(width * height);
  // No wait first: the rows must be there for the caller's next work in the default stream.
  must(cudaMemcpy2D(pixels.data(), row_bytes, rows.pixels, rows.pitch, row_bytes, height,
                    cudaMemcpyDeviceToHost));
  return pixels;
}

/// Rows start `stride` ints apart.
std::vector<int> host_sums(const std::vector<int>& memory, int stride, int width, int height) {
  std::vector<int> sums(height);
  for (int y = 0; y < height; ++y) {
    const auto row = memory.begin() + y * stride;
    sums[y] = std::accumulate(row, row + width, 0);
  }
  return sums;
}

}  // namespace

GRADE(pitched_image, "the upload puts each row at its pitch", "pitched-memory") {
  on_each_device([&] {
    // The comparison below says the same at the student's line; the simulator would name our copy.
    tolerate("uninitialised-read");
    for (const int width : {128, 100, 1, 129, 1500}) {
      const int height = width == 1500 ? 1 : random_between(5, 9);
      const auto pixels = random_values(width * height, 1, 999);
      const Rows actual = answer().upload(pixels.data(), width, height);
      const Rows expected = reference().upload(pixels.data(), width, height);
      expect(actual.pitch == expected.pitch,
             {.rule = "pitch-not-from-cuda",
              .message = fmt::format("the pitch is {} for rows of {} bytes, where CUDA chooses {}",
                                     actual.pitch, width * sizeof(int), expected.pitch),
              .why = "The padding makes every row start at an aligned address. The right amount of "
                     "padding depends on the device.",
              .at = "upload_image"});
      expect_like_reference(
          read_rows(actual, width, height), read_rows(expected, width, height), pixels,
          {.rule = "rows-misplaced",
           .message = fmt::format(
               "an image {} pixels wide, with a pitch of {} bytes, is wrong on the device", width,
               actual.pitch),
           .why = "On the device, each row starts one pitch after the previous row. On the host, "
                  "the rows have no gaps. So a copy needs a pitch for each side, and the width of "
                  "a row in bytes.",
           .at = "upload_image"});
      must(cudaFree(actual.pixels));
    }
    expect_no_leaks();
  });
}

GRADE(pitched_image, "the kernel uses the pitch to find each row", "pitched-memory") {
  use_primary_context();
  for (const auto& [width, stride, height] :
       {std::array{100, 128, 77}, {128, 128, 64}, {129, 256, 65}, {3, 7, 1100}, {1100, 1101, 2}}) {
    const auto memory = random_values(stride * height, -999'999, 999'999);
    const DeviceArray<int> image(memory);
    const Rows rows{image.data(), stride * sizeof(int)};
    const DeviceArray<int> actual(random_values(height, 1, 999));
    const DeviceArray<int> expected(height);
    answer().sum(rows, width, height, actual.data());
    reference().sum(rows, width, height, expected.data());

    const auto sums = actual.download();
    expect(width == stride || sums != host_sums(memory, width, width, height),
           {.rule = "pitch-ignored",
            .message = fmt::format("looked for row 1 at byte {}, but it starts at byte {}",
                                   width * sizeof(int), rows.pitch),
            .why = "The width says how much of a row to read. The pitch says where rows start.",
            .at = "add_up_rows"});
    expect_like_reference(sums, expected.download(), host_sums(memory, stride, width, height),
                          {.rule = "wrong-result",
                           .message = fmt::format("wrong sums for a width of {} and a pitch of {}",
                                                  width, rows.pitch),
                           .why = "A row is `width` pixels, and the rest of its pitch is padding. "
                                  "`sums` may hold anything at first.",
                           .at = "add_up_rows"});
  }
}

GRADE(pitched_image, "throws and leaks nothing when a call fails", "pitched-memory", "[sim]") {
  use_primary_context();
  const auto pixels = random_values(100 * 7, 1, 999);
  Rows rows{};
  expect_each_failure_thrown([&] { rows = answer().upload(pixels.data(), 100, 7); },
                             [&] { must(cudaFree(rows.pixels)); });

  const DeviceArray<int> image(pixels);
  const DeviceArray<int> sums(7);
  const InjectedFailure failure({"cuLaunchKernel", "cuLaunchKernelEx"}, 1, CUDA_ERROR_UNKNOWN);
  expect(throws_cuda_error([&] { answer().sum({image.data(), 400}, 100, 7, sums.data()); }),
         error_ignored("the launch was refused", "sum_rows"));
}

GRADE(pitched_image, "has read a pinned source when it returns", "pageable-and-pinned", "[sim]") {
  use_primary_context();
  const auto pixels = pinned_copy(random_values(100 * 7, 1, 999));
  answer().upload(pixels.data(), 100, 7);
  for (const sim::Operation& copy : answer_operations(sim::Operation::Kind::copy)) {
    const auto offset = copy.source - reinterpret_cast<std::uintptr_t>(pixels.data());
    expect(copy.awaited || offset >= pixels.size_bytes(),
           {.rule = "returned-before-done",
            .message = fmt::format("returned before {} had read `host`", copy.made_by),
            .why = "An asynchronous copy reads pinned memory only when the stream reaches the "
                   "copy. The caller may change that memory before then.",
            .at = copy});
  }
}

GRADE(pitched_image, "finds rows that start beyond 4 GiB", "pitched-memory", "[sim]") {
  // The padding is never touched, so it costs the simulator nothing.
  constexpr std::size_t stride = (std::size_t{1} << 28) + 1;
  constexpr int height = 5;
  simulator().set_memory_size(0, std::size_t{8} << 30);
  use_primary_context();
  // The comparison below says more than this finding would.
  tolerate("uninitialised-read");
  const DeviceArray<int> image((height - 1) * stride + 1);
  const auto pixels = random_values(height, 1, 999'999);
  for (int y = 0; y < height; ++y) {
    must(cudaMemcpy(image.data() + y * stride, &pixels[y], sizeof(int), cudaMemcpyHostToDevice));
  }
  const DeviceArray<int> sums{std::vector<int>(height)};
  answer().sum({image.data(), stride * sizeof(int)}, 1, height, sums.data());
  expect_values(sums.download(), pixels,
                {.rule = "offset-overflow",
                 .message = "wrong sums for an image of more than 4 GiB",
                 .why = "The offset of a row in bytes can need more than 32 bits.",
                 .at = "add_up_rows"});
}

}  // namespace hostside::grading::pitched_image_grader
