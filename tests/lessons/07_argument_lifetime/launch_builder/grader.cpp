#include <malloc.h>

#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/07_argument_lifetime/kernels.hpp"
#include "tests/lessons/07_argument_lifetime/launch_builder/adapter.hpp"
#include "tests/lessons/07_argument_lifetime/lifetime_checks.hpp"

namespace hostside::grading::launch_builder_grader {
namespace {

/// Freed heap memory is overwritten from here on, so a pointer into it cannot be right by luck.
CUstream start_with_poisoned_heap() {
  mallopt(M_PERTURB, 0xA5);
  start_cuda();
  return new_stream();
}

std::vector<long long> random_arguments(int count = 16) {
  const std::vector<int> values = random_values(count, 1, 30000);
  return {values.begin(), values.end()};
}

}  // namespace

GRADE(launch_builder, "passes each value as it was when it was added",
      "values-that-must-exist-until-the-call") {
  const CUstream stream = start_with_poisoned_heap();
  const auto values = random_arguments();
  answer().queue(answer().build(values).get(), keeping_kernel(), stream);
  const auto actual = kept_values();
  reference().queue(reference().build(values).get(), keeping_kernel(), stream);
  expect_like_reference(
      actual, kept_values(), values,
      {.rule = "dangling-argument",
       .message = "the kernel did not get the values that were added",
       .why = "The driver reads the values only during cuLaunchKernel. By then, the caller's "
              "variables have changed. Also, a vector moves its elements when it grows.",
       .at = "LaunchBuilder"});
}

GRADE(launch_builder, "keeps its own values, even after a move",
      "values-that-must-exist-until-the-call") {
  const CUstream stream = start_with_poisoned_heap();
  const auto values = random_arguments();
  const auto builder = answer().build(values);
  const auto other = answer().build(random_arguments());
  answer().build(random_arguments()).reset();
  answer().queue(builder.get(), keeping_kernel(), stream);
  expect_values(kept_values(), values,
                {.rule = "shared-arguments",
                 .message = "filling or destroying another builder changed this one's launch",
                 .why = "A static variable exists for long enough, but all builders share it.",
                 .at = "LaunchBuilder"});

  const auto moved_values = random_arguments();
  const auto original = answer().build(moved_values);
  answer().queue(answer().move(original.get()).get(), keeping_kernel(), stream);
  expect_values(kept_values(), moved_values,
                {.rule = "dangling-after-move",
                 .message = "a builder that had been moved launched with the wrong values",
                 .why = "A pointer into an object still points at the old object after a move.",
                 .at = "LaunchBuilder"});
}

GRADE(launch_builder, "can launch twice, and may be destroyed before the kernel runs",
      "what-is-copied-and-when") {
  const CUstream stream = start_with_poisoned_heap();
  const CUfunction kernel = keeping_kernel();
  const auto values = random_arguments();
  auto builder = answer().build(values);
  answer().queue(builder.get(), kernel, stream);
  must(cuStreamSynchronize(stream));

  StreamGate gate(stream);
  reference().queue(reference().build(random_arguments()).get(), kernel, stream);
  answer().queue(builder.get(), kernel, stream);
  builder.reset();
  gate.expect_nobody_waited(host_waited(
      "LaunchBuilder", "The values are needed until cuLaunchKernel returns, and no longer."));
  gate.open();
  expect_values(kept_values(), values,
                {.rule = "wrong-result",
                 .message = "the builder's second launch did not get the same values as its first",
                 .why = "The builder keeps its arguments, and each launch goes into the stream "
                        "that the caller passed.",
                 .at = "LaunchBuilder"});

  const auto moved_values = random_arguments();
  builder = answer().build(moved_values);
  answer().queue(builder.get(), kernel, stream);
  answer().queue(answer().move(builder.get()).get(), kernel, stream);
  expect_values(kept_values(), moved_values,
                {.rule = "dangling-after-move",
                 .message = "a builder that was moved between two launches lost its values",
                 .why = "After a move, pointers that were made for the first launch still point "
                        "into the old builder.",
                 .at = "LaunchBuilder"});
}

GRADE(launch_builder, "takes hundreds of arguments, including a large one",
      "values-that-must-exist-until-the-call") {
  const CUstream stream = start_with_poisoned_heap();
  const auto values = random_arguments(3 + many_count);
  answer().queue(answer().build_many(values).get(), many_arguments_kernel(), stream);
  expect_values(kept_values(3 + many_count), values,
                {.rule = "too-little-room",
                 .message = fmt::format("{} arguments, one of them of {} bytes, did not all arrive",
                                        2 + many_count, wide_count * sizeof(int)),
                 .why = "A kernel's arguments may total 32,764 bytes. A vector that grows beyond "
                        "the capacity that you reserved still moves its elements.",
                 .at = "LaunchBuilder"});
}

GRADE(launch_builder, "launches the grid that it is given, even with no arguments",
      "values-that-must-exist-until-the-call") {
  const CUstream stream = start_with_poisoned_heap();
  const CUfunction kernel = measuring_kernel();
  const auto queue = [&] { answer().queue_with_no_arguments(kernel, 3, 64, stream); };
  queue();
  expect_values(
      kept_values(2), {3, 64},
      {.rule = "wrong-grid",
       .message = "the kernel did not run as 3 blocks of 64 threads",
       .why =
           "A launch takes the three sizes of the grid first, and then the three sizes of a block.",
       .at = "LaunchBuilder"});
  expect_no_wait_for_other_streams("LaunchBuilder", queue);
}

GRADE(launch_builder, "launches on either device", "what-is-copied-and-when", "[sim]") {
  start_with_poisoned_heap();
  const auto values = random_arguments();
  auto builder = answer().build(values);
  on_each_device([&] {
    answer().queue(builder.get(), keeping_kernel(), new_stream());
    expect_values(kept_values(), values,
                  {.rule = "wrong-result",
                   .message = "a launch on another device did not get the values that were added",
                   .why = "Each launch uses the kernel and the stream of its own call.",
                   .at = "LaunchBuilder"});
  });
  builder.reset();
  expect_no_leaks();
}

}  // namespace hostside::grading::launch_builder_grader
