#include <algorithm>
#include <vector>

#include "common/grading/grading.hpp"
#include "tests/lessons/00_first_program/reverse_array/adapter.hpp"

namespace hostside::grading::reverse_array_grader {
namespace {

using exercises::reverse_array::Calls;

/// Both arrays have `margin` more elements on each side, so a stray access shows on a GPU too.
void compare(const Calls& answer, const Calls& reference, const std::vector<int>& values,
             int margin, const Mistake& mistake) {
  use_primary_context();
  const int count = static_cast<int>(values.size()) - 2 * margin;
  std::vector<int> calculated(values.size());
  const DeviceArray<int> input(values);
  const DeviceArray<int> actual(calculated);
  const DeviceArray<int> expected(calculated);
  std::reverse_copy(values.begin() + margin, values.end() - margin, calculated.begin() + margin);

  reference.reverse(expected.data() + margin, input.data() + margin, count);
  answer.reverse(actual.data() + margin, input.data() + margin, count);
  expect_like_reference(actual.download(), expected.download(), calculated, mistake);
  expect(input.download() == values,
         {.rule = "input-changed", .message = "changed the input", .at = "reverse_kernel"});
}

Mistake wrong_output(const char* why) {
  return {
      .rule = "wrong-result", .message = "the output is wrong", .why = why, .at = "reverse_kernel"};
}

}  // namespace

GRADE(reverse_array, "reverses five elements", "one-thread-for-each-element") {
  compare(answer(), reference(), {10, 20, 30, 40, 50}, 0,
          wrong_output("The input was 10 20 30 40 50. Each element of the output needs a thread "
                       "that writes it."));
}

GRADE(reverse_array, "reverses an array that needs many blocks", "one-thread-for-each-element") {
  for (const int count : {1024, random_between(1025, 3000), 1}) {
    compare(answer(), reference(), random_values(count, 1, 9999), 0,
            wrong_output("threadIdx.x starts again from 0 in each block. A thread's number in the "
                         "whole grid also depends on its block."));
  }
}

GRADE(reverse_array, "changes nothing outside the output", "the-last-block") {
  compare(answer(), reference(), random_values(300 + 2 * 256, 1, 9999), 256,
          {.rule = "wrote-outside-the-array",
           .message = "the output was the middle of a longer array, and that array is wrong",
           .why = "The grid usually has more threads than there are elements.",
           .at = "reverse_kernel"});
}

}  // namespace hostside::grading::reverse_array_grader
