#include <cstddef>
#include <string>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "common/grading/thrown.hpp"
#include "tests/lessons/07_argument_lifetime/lifetime_checks.hpp"
#include "tests/lessons/07_argument_lifetime/scratch_buffer/adapter.hpp"

namespace hostside::grading::scratch_buffer_grader {
namespace {

using Calls = exercises::scratch_buffer::Calls;

DeviceArray<int> queue(const Calls& calls, const std::vector<int>& input, CUstream stream) {
  const auto values = arriving_in(stream, input);
  calls.subtract(values.data(), static_cast<int>(input.size()), stream);
  return values;
}

void check(const Calls& reference, const std::vector<int>& input, const DeviceArray<int>& values,
           CUstream stream) {
  const std::vector<int> actual = read_in(stream, values);
  std::vector<int> calculated = input;
  for (std::size_t i = 0; i < input.size(); ++i) calculated[i] -= input[input.size() - 1 - i];
  expect_like_reference(
      actual, read_in(stream, queue(reference, input, stream)), calculated,
      {.rule = "wrong-result",
       .message = fmt::format("the result for {} values is wrong", input.size()),
       .why = "The reversed copy must stay valid until the second kernel has read it.",
       .at = "subtract_mirror"});
}

}  // namespace

GRADE(scratch_buffer, "the memory stays valid for both kernels", "what-an-argument-points-to") {
  start_cuda();
  const CUstream stream = new_stream();
  for (const int count : {1000, 1, 2051, 70'001}) {
    const auto input = random_values(count, -9999, 9999);
    check(reference(), input, queue(answer(), input, stream), stream);
  }
}

GRADE(scratch_buffer, "returns at once, and shares no memory between streams",
      "what-an-argument-points-to") {
  start_cuda();
  const CUstream held = new_stream();
  const CUstream other = new_stream();
  const auto one = random_values(700, -9999, 9999);
  const auto two = random_values(700, -9999, 9999);
  check(reference(), one, queue(answer(), one, held), held);

  StreamGate gate(held);
  const auto first = queue(answer(), one, held);
  const auto second = queue(answer(), two, other);
  gate.expect_nobody_waited(
      host_waited("subtract_mirror",
                  "No wait is needed if the free is queued after the kernels, in their stream. "
                  "Note that cudaFree also waits, for the whole device."));
  gate.open();
  check(reference(), one, first, held);
  check(reference(), two, second, other);

  expect_no_wait_for_other_streams("subtract_mirror",
                                   [&] { answer().subtract(first.data(), 700, held); });
}

GRADE(scratch_buffer, "a Scratch may be destroyed after its last use is queued",
      "what-an-argument-points-to") {
  start_cuda();
  const CUstream stream = new_stream();
  const auto input = random_values(500, -9999, 9999);
  const auto source = pinned_copy(input);
  const DeviceArray<int> result(input.size());
  const auto copy_through_scratch = [&] {
    const auto scratch = answer().make_scratch(input.size(), stream);
    must(cudaMemcpyAsync(scratch.get(), source.data(), result.bytes(), cudaMemcpyDefault, stream));
    must(cudaMemcpyAsync(result.data(), scratch.get(), result.bytes(), cudaMemcpyDefault, stream));
  };
  copy_through_scratch();
  must(cuStreamSynchronize(stream));

  StreamGate gate(stream);
  copy_through_scratch();
  gate.expect_nobody_waited(host_waited(
      "Scratch", "An allocation and a free can both be queued in the stream, with no wait."));
  gate.open();
  expect_values(read_in(stream, result), input,
                {.rule = "wrong-result",
                 .message = "values that were copied through a Scratch are wrong",
                 .why = "The memory must stay valid until the stream has run its last use.",
                 .at = "Scratch"});
  expect_no_leaks();
}

GRADE(scratch_buffer, "leaks no memory, on either device", "what-an-argument-points-to", "[sim]") {
  on_each_device([&] {
    const CUstream stream = new_stream();
    const auto input = random_values(300, -9999, 9999);
    check(reference(), input, queue(answer(), input, stream), stream);
  });
  expect_no_leaks();
}

GRADE(scratch_buffer, "leaks no memory when a call fails", "what-an-argument-points-to", "[sim]") {
  start_cuda();
  // The contract does not say how a failure is reported, so an answer may go on after one.
  tolerate("uninitialised-read");
  const CUstream stream = new_stream();
  const DeviceArray<int> values(random_values(300, -9999, 9999));
  with_each_call_failing(
      [&](const InjectedFailure& failure) {
        error_of([&] { answer().subtract(values.data(), 300, stream); });
        must(cuStreamSynchronize(stream));
        cudaGetLastError();
        if (!failure.happened()) return;
        const std::string call = failure.call().made_by;
        expect_no_leaks(
            fmt::format("after {} failed", call == "cudaLaunchKernel" ? "a launch" : call));
      },
      // If these fail, there is no memory to leave behind.
      {"cudaMallocAsync", "cudaMallocFromPoolAsync", "cuMemAllocAsync", "cuMemAllocFromPoolAsync"});
}

}  // namespace hostside::grading::scratch_buffer_grader
