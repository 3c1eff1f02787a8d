#include <algorithm>

#include "common/grading/grading.hpp"
#include "tests/lessons/04_primary_context/primary_checks.hpp"
#include "tests/lessons/04_primary_context/shared_buffer/adapter.hpp"

namespace hostside::grading::shared_buffer_grader {
namespace {

using Calls = exercises::shared_buffer::Calls;

std::vector<int> some_values() {
  return random_values(random_between<std::size_t>(301, 999), -9999, 9999);
}

CUdeviceptr address_of(const Calls& calls, void* buffer) {
  return reinterpret_cast<CUdeviceptr>(calls.data(buffer));
}

void expect_in_runtimes_context(CUdeviceptr address, CUdevice device) {
  const CUcontext owner = owner_of(address);
  expect(owner != nullptr,
         {.rule = "not-allocated",
          .message = "nothing is allocated at data() after the constructor has returned",
          .why = "The last release destroys the primary context and all the memory in it. Your "
                 "reference may be the only one.",
          .at = last_call({"cuDevicePrimaryCtxRelease"}, "SharedBuffer")});
  expect(owner == primary_of(device),
         {.rule = "not-the-primary-context",
          .message = "this memory belongs to a context that the runtime does not use",
          .why = "By default, the runtime works in the device's primary context. The application's "
                 "kernels and libraries cannot rely on memory from another context.",
          .at = last_call({"cuMemAlloc"}, "SharedBuffer")});
}

/// The application reads the buffer with the runtime and writes it back reversed.
std::vector<int> reverse_with_runtime(const Calls& calls, void* buffer, std::size_t size) {
  std::vector<int> values(size);
  must(cudaMemcpy(values.data(), calls.data(buffer), size * sizeof(int), cudaMemcpyDeviceToHost));
  std::ranges::reverse(values);
  must(cudaMemcpy(calls.data(buffer), values.data(), size * sizeof(int), cudaMemcpyHostToDevice));
  return calls.read(buffer);
}

void expect_holds(const Calls& calls, void* buffer, CUdevice device,
                  const std::vector<int>& values) {
  const std::vector<CUcontext> stack = context_stack();
  expect_in_runtimes_context(address_of(calls, buffer), device);
  expect_values(calls.read(buffer), values,
                {.rule = "wrong-result", .message = "read() gave the wrong values", .at = "read"});
  expect_context_stack(stack, "read");
}

}  // namespace

GRADE(shared_buffer, "shares one buffer with the runtime", "one-buffer-for-both-apis") {
  const CUdevice device = device_at(0);
  must(cudaSetDevice(0));
  const std::vector<int> values = some_values();
  void* const buffer = answer().make(device, values);
  expect_in_runtimes_context(address_of(answer(), buffer), device);
  expect_like_reference(
      reverse_with_runtime(answer(), buffer, values.size()),
      reverse_with_runtime(reference(), reference().make(device, values), values.size()),
      std::vector(values.rbegin(), values.rend()),
      {.rule = "wrong-result",
       .message = "read() did not give the values that the runtime had written",
       .why = "Both APIs work on the same bytes, so each API must see what the other API wrote.",
       .at = "read"});

  const std::vector<CUcontext> stack = context_stack();
  answer().drop(buffer);
  expect_context_stack(stack, "SharedBuffer");
}

GRADE(shared_buffer, "works before the runtime has started", "one-buffer-for-both-apis") {
  const CUdevice device = device_at(0);
  const std::vector<CUcontext> stack = push_callers_context();
  const std::vector<int> values = some_values();
  void* const buffer = answer().make(device, values);
  expect_context_stack(stack, "SharedBuffer");
  expect_holds(answer(), buffer, device, values);
  answer().drop(buffer);
  expect_context_stack(stack, "SharedBuffer");
  expect_primary_released(device, "after the buffer was destroyed", "SharedBuffer");
}

GRADE(shared_buffer, "frees its memory even if the context stays active",
      "one-buffer-for-both-apis") {
  const CUdevice device = device_at(0);
  use_primary_context();
  const DeviceArray<char> callers_memory(some_bytes());
  must(cuCtxPopCurrent(nullptr));

  void* const buffer = answer().make(device, some_values());
  const CUdeviceptr address = address_of(answer(), buffer);
  answer().drop(buffer);
  expect_context_stack({}, "SharedBuffer");
  expect_survived(callers_memory.address(), "SharedBuffer");
  expect_freed(address, "SharedBuffer");
  expect_no_leaks();
}

GRADE(shared_buffer, "keeps no reference when its constructor fails", "retain-and-release",
      "[sim]") {
  const CUdevice device = device_at(0);
  const InjectedFailure failure(allocation_calls, 1, CUDA_ERROR_OUT_OF_MEMORY);
  expect_cuda_error([&] { answer().make(device, some_values()); }, "when the allocation failed",
                    "SharedBuffer");
  expect_context_stack({}, "SharedBuffer");
  expect_primary_released(device, "after the constructor threw (the destructor does not run then)",
                          "SharedBuffer");
}

GRADE(shared_buffer, "uses the device that it was given", "one-buffer-for-both-apis", "[sim]") {
  const CUcontext callers = use_primary_context(0);
  const CUdevice device = device_at(1);
  void* const buffer = answer().make(device, some_values());
  expect_in_runtimes_context(address_of(answer(), buffer), device);
  answer().drop(buffer);
  expect_context_stack({callers}, "SharedBuffer");
  expect_no_leaks();
}

GRADE(shared_buffer, "does not throw from its destructor", "one-buffer-for-both-apis", "[sim]") {
  expect_no_throw_on_drop([] { return answer().make(device_at(0), some_values()); }, answer().drop);
}

GRADE(shared_buffer, "two buffers are independent of each other", "one-buffer-for-both-apis") {
  const CUdevice device = device_at(0);
  const std::vector<int> values = some_values();
  const std::vector<int> one_value{7};
  void* const first = answer().make(device, values);
  void* const second = answer().make(device, one_value);
  expect_context_stack({}, "SharedBuffer");
  expect_holds(answer(), first, device, values);

  const std::vector<CUcontext> stack = push_callers_context();
  const CUdeviceptr address = address_of(answer(), first);
  answer().drop(first);
  expect_context_stack(stack, "SharedBuffer");
  expect_holds(answer(), second, device, one_value);
  expect_freed(address, "SharedBuffer");
  answer().drop(second);
  expect_primary_released(device, "after both buffers were destroyed", "SharedBuffer");
}

GRADE(shared_buffer, "leaks nothing, whichever call fails", "one-buffer-for-both-apis", "[sim]") {
  const CUdevice device = device_at(0);
  use_primary_context();
  const DeviceArray<char> callers_memory(some_bytes());
  push_callers_context();
  const std::vector<int> values = some_values();
  with_each_call_of_constructor_failing([&] { return answer().make(device, values); },
                                        [&](void* buffer) {
                                          expect_holds(answer(), buffer, device, values);
                                          answer().drop(buffer);
                                        },
                                        "SharedBuffer");
  expect_survived(callers_memory.address(), "SharedBuffer");
  expect_no_leaks("after the constructor threw");
}

}  // namespace hostside::grading::shared_buffer_grader
