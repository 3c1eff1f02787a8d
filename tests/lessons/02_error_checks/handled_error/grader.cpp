#include <cstddef>
#include <vector>

#include "common/grading/grading.hpp"
#include "tests/lessons/02_error_checks/errors.hpp"
#include "tests/lessons/02_error_checks/handled_error/adapter.hpp"

namespace hostside::grading::handled_error_grader {
namespace {

using exercises::handled_error::Allocation;

constexpr const char* function = "allocate_workspace";

std::size_t some_size() { return random_between<std::size_t>(1'000, 100'000); }

void expect_memory(const Allocation& allocation, std::size_t bytes) {
  expect(allocation.status == cudaSuccess && allocation.bytes == bytes,
         {.rule = "wrong-result",
          .message = fmt::format("returned {} and {} bytes, although {} bytes were available",
                                 name_of(allocation.status), allocation.bytes, bytes),
          .why = "A failed allocation damages nothing. A smaller allocation can still succeed.",
          .at = function});

  CUdeviceptr base = 0;
  std::size_t size = 0;
  const auto address = reinterpret_cast<CUdeviceptr>(allocation.data);
  expect(cuMemGetAddressRange(&base, &size, address) == CUDA_SUCCESS && size >= bytes,
         {.rule = "wrong-result",
          .message = fmt::format("the workspace is not {} bytes of device memory", bytes),
          .at = function});
  must(cudaFree(allocation.data));
  expect_no_leaks();
}

void expect_no_memory(const Allocation& allocation, cudaError_t error, const char* rule,
                      const char* why) {
  expect(allocation.status == error && allocation.data == nullptr && allocation.bytes == 0,
         {.rule = rule,
          .message = fmt::format("returned {} and {} bytes, not {} and an empty workspace",
                                 name_of(allocation.status), allocation.bytes, name_of(error)),
          .why = why,
          .at = function});
  expect_slot_empty(function, "after returning it");
  expect_no_leaks();
}

}  // namespace

GRADE(handled_error, "removes a handled error from the slot", "the-last-error-slot") {
  must(cudaSetDevice(0));
  const std::size_t minimum = some_size();
  const Allocation expected = reference().allocate(too_many_bytes, minimum);
  REQUIRE(expected.bytes == minimum);

  expect_memory(answer().allocate(too_many_bytes, minimum), expected.bytes);
  expect_slot_empty(function, "after the smaller allocation succeeded");
}

GRADE(handled_error, "keeps other code's error in the slot", "the-last-error-slot") {
  must(cudaSetDevice(0));
  const cudaError_t earlier = leave_an_error_behind();
  const std::size_t minimum = some_size();
  const std::size_t preferred = minimum + some_size();
  expect_memory(answer().allocate(preferred, minimum), preferred);
  expect_slot_kept(earlier, function);

  // The slot now holds the very error that the function handles, and both sizes are the same.
  void* data = nullptr;
  REQUIRE(cudaMalloc(&data, too_many_bytes) == cudaErrorMemoryAllocation);
  for (const std::size_t bytes : {preferred, minimum}) {
    expect_memory(answer().allocate(bytes, minimum), bytes);
    expect_slot_kept(cudaErrorMemoryAllocation, function);
  }
}

GRADE(handled_error, "returns the error when the minimum is also too large",
      "the-last-error-slot") {
  must(cudaSetDevice(0));
  expect_no_memory(
      answer().allocate(2 * too_many_bytes, too_many_bytes), cudaErrorMemoryAllocation,
      "error-ignored",
      "The second allocation can fail too. The caller may pass a workspace that holds old values.");
}

GRADE(handled_error, "tries again only when there was too little memory", "the-last-error-slot",
      "[sim]") {
  must(cudaSetDevice(0));
  const InjectedFailure failure(allocation_calls, 1, CUDA_ERROR_NOT_PERMITTED);
  const std::size_t minimum = some_size();
  expect_no_memory(answer().allocate(2 * minimum, minimum), cudaErrorNotPermitted,
                   "retried-another-error",
                   "A smaller size helps only when there is too little memory. After any other "
                   "error, a second try hides a problem that the caller must know about.");
}

GRADE(handled_error, "returns the error of the second try", "the-last-error-slot", "[sim]") {
  must(cudaSetDevice(0));
  const InjectedFailure failure(allocation_calls, 2, CUDA_ERROR_NOT_PERMITTED);
  const std::size_t minimum = some_size();
  const Allocation allocation = answer().allocate(too_many_bytes, minimum);
  if (!failure.happened()) {
    expect_memory(allocation, minimum);
    return;
  }
  expect_no_memory(allocation, cudaErrorNotPermitted, "error-ignored",
                   "The second allocation can fail with a different error from the first.");
}

GRADE(handled_error, "keeps the caller's device and memory when it tries again",
      "the-last-error-slot", "[sim]") {
  must(cudaSetDevice(1));
  const std::vector<CUcontext> stack = context_stack();
  const DeviceArray callers_memory(std::vector{1});
  // Memory can run out even if the device has just said that there is enough.
  const InjectedFailure failure(allocation_calls, 1, CUDA_ERROR_OUT_OF_MEMORY);
  const std::size_t minimum = some_size();
  expect_memory(answer().allocate(3 * minimum, minimum), minimum);
  expect_slot_empty(function, "after the smaller allocation succeeded");
  expect_context_stack(stack, function);
  // This fails if the answer has reset the device.
  static_cast<void>(callers_memory.download());
}

}  // namespace hostside::grading::handled_error_grader
