#include <string>
#include <vector>

#include "tests/lessons/00_first_program/first_checks.hpp"
#include "tests/lessons/00_first_program/rotate_image/adapter.hpp"

namespace hostside::grading::rotate_image_grader {
namespace {

using exercises::rotate_image::Calls;
using Pixels = std::vector<unsigned char>;

/// Both images are followed by `spare` bytes, so a stray write shows on a GPU too.
void compare(const Calls& answer, const Calls& reference, int width, int height, int spare = 0) {
  use_primary_context();
  const Pixels pixels = random_values<unsigned char>(width * height + spare, 1, 255);
  Pixels calculated(pixels.size());
  const DeviceArray<unsigned char> input(pixels);
  const DeviceArray<unsigned char> actual(calculated);
  const DeviceArray<unsigned char> expected(calculated);
  // Each row of the output is a column of the input, read from the bottom.
  int next = 0;
  for (int column = 0; column < width; ++column) {
    for (int row = height - 1; row >= 0; --row) calculated[next++] = pixels[row * width + column];
  }

  const std::string image = fmt::format("an image that is {} wide and {} high", width, height);
  must(reference.rotate(expected.data(), input.data(), width, height));
  expect_launched(answer.rotate(actual.data(), input.data(), width, height), image, "rotate_image");
  expect_like_reference(
      actual.download(), expected.download(), calculated,
      {.rule = "wrong-result",
       .message = "the output is wrong for " + image,
       .why = "Each pixel needs one thread, and threads outside the image must do nothing. The "
              "output is as wide as the input is high. (A pixel that is 0 was not written.)",
       .at = "rotate_kernel"});
  expect(input.download() == pixels,
         {.rule = "input-changed", .message = "changed the input", .at = "rotate_kernel"});
}

}  // namespace

GRADE(rotate_image, "rotates a small image", "rows-and-columns") {
  compare(answer(), reference(), 2, 2);
  compare(answer(), reference(), 3, 2);
}

GRADE(rotate_image, "rotates wide and tall images", "a-grid-with-two-dimensions") {
  compare(answer(), reference(), random_between(130, 150), random_between(33, 47));
  compare(answer(), reference(), random_between(33, 47), random_between(130, 150));
  compare(answer(), reference(), 4096, 1);
  compare(answer(), reference(), 1, 4096);
  compare(answer(), reference(), 1, 1);
}

GRADE(rotate_image, "changes nothing after the output", "a-grid-with-two-dimensions") {
  compare(answer(), reference(), 37, 21, 4096);
}

GRADE(rotate_image, "shares a large image among many blocks", "a-grid-with-two-dimensions",
      "[sim]") {
  compare(answer(), reference(), 320, 240);
  expect_many_blocks("rotate_image");
}

GRADE(rotate_image, "returns the status of a launch that fails", "check-every-call", "[sim]") {
  use_primary_context();
  const DeviceArray<unsigned char> input(Pixels(6));
  const DeviceArray<unsigned char> output(6);
  with_each_call_failing([&](const InjectedFailure& failure) {
    const cudaError_t status = answer().rotate(output.data(), input.data(), 3, 2);
    expect_error_returned(status, failure, "rotate_image");
    static_cast<void>(cudaGetLastError());
  });
}

}  // namespace hostside::grading::rotate_image_grader
