#include <cstddef>
#include <exception>
#include <string>
#include <vector>

#include "common/grading/destructor_checks.hpp"
#include "common/grading/grading.hpp"
#include "common/grading/thrown.hpp"
#include "tests/lessons/05_memory_kinds/device_buffer/adapter.hpp"
#include "tests/lessons/05_memory_kinds/memory_checks.hpp"

namespace hostside::grading::device_buffer_grader {
namespace {

using Calls = exercises::device_buffer::Calls;

void* create_checked(const Calls& calls, std::size_t size) {
  void* const buffer = calls.create(size);
  int* const data = calls.data(buffer);
  expect(data != nullptr && type_of(data) == cudaMemoryTypeDevice,
         {.rule = "not-device-memory",
          .message = fmt::format("data() is {} for a buffer of {} ints",
                                 data == nullptr ? "null" : "not device memory", size),
          .why = "Device memory comes only from CUDA's allocator.",
          .at = "DeviceBuffer"});
  CUdeviceptr base = 0;
  std::size_t bytes = 0;
  must(cuMemGetAddressRange(&base, &bytes, reinterpret_cast<CUdeviceptr>(data)));
  expect(bytes >= size * sizeof(int),
         {.rule = "allocation-too-small",
          .message = fmt::format("allocated {} bytes for {} ints", bytes, size),
          .why = "CUDA's memory calls count bytes, never elements.",
          .at = "DeviceBuffer"});
  return buffer;
}

/// Leaves the memory dirty, so that on a GPU too the next buffer is unlikely to be zero by luck.
std::vector<int> read_and_destroy(const Calls& calls, void* buffer, std::size_t size) {
  std::vector<int> values(size);
  // No wait first: the zeros must be there for the caller's next work in the default stream.
  must(cudaMemcpy(values.data(), calls.data(buffer), size * sizeof(int), cudaMemcpyDeviceToHost));
  must(cudaMemset(calls.data(buffer), 0x5a, size * sizeof(int)));
  must(cudaDeviceSynchronize());
  calls.destroy(buffer);
  return values;
}

void expect_freed(const int* array, const std::string& message) {
  // A free may be queued in a stream. Memory from a pool has no owner, and may stay in the pool.
  must(cudaDeviceSynchronize());
  expect_no_leaks();
  expect(owner_of(reinterpret_cast<CUdeviceptr>(array)) == nullptr,
         {.rule = "leak", .message = message, .at = "DeviceBuffer"});
}

void expect_owner(const Calls& calls, void* buffer, const int* array, std::size_t size,
                  const std::string& when) {
  expect(
      calls.data(buffer) == array && calls.size(buffer) == size,
      {.rule = "array-not-moved",
       .message = fmt::format("{}, the buffer has {} array and a size of {} (expected {})", when,
                              calls.data(buffer) == array ? "the right" : "the wrong",
                              calls.size(buffer), size),
       .why = "A move transfers the pointer and the size. It does not allocate or copy any memory.",
       .at = "DeviceBuffer"});
  expect(type_of(array) == cudaMemoryTypeDevice,
         {.rule = "freed-too-early",
          .message = when + ", the buffer holds an array that has been freed",
          .why = "An array has one owner at a time, and only that owner frees it.",
          .at = "DeviceBuffer"});
}

}  // namespace

GRADE(device_buffer, "starts as zeros in device memory", "device-memory") {
  use_primary_context();
  // The comparison below says the same at the student's line; the simulator would name our copy.
  tolerate("uninitialised-read");
  const auto usual = random_between<std::size_t>(1001, 1999);
  for (const std::size_t size : {usual, usual, std::size_t{1}, std::size_t{300'001}}) {
    const auto actual = read_and_destroy(answer(), create_checked(answer(), size), size);
    const auto expected = read_and_destroy(reference(), reference().create(size), size);
    expect_like_reference(actual, expected, std::vector<int>(size),
                          {.rule = "memory-not-cleared",
                           .message = "a new buffer is not all zero",
                           .why = "CUDA does not clear new memory, so it holds old values. You "
                                  "must clear all of it, and CUDA's sizes are in bytes.",
                           .at = "DeviceBuffer"});
  }
}

GRADE(device_buffer, "frees its array when it is destroyed, and may be empty",
      "an-owner-for-device-memory") {
  use_primary_context();
  expect_no_error(error_of([] { answer().destroy(answer().create(0)); }), "DeviceBuffer");
  void* const buffer = create_checked(answer(), 300);
  const int* const array = answer().data(buffer);
  answer().destroy(buffer);
  expect_freed(array, "the array was still allocated after the destructor");
}

GRADE(device_buffer, "transfers its array when it is moved", "an-owner-for-device-memory") {
  use_primary_context();
  void* const first = create_checked(answer(), 300);
  void* const third = create_checked(answer(), 70);
  const int* const array = answer().data(first);
  const int* const replaced = answer().data(third);

  void* const second = answer().move_construct(first);
  answer().destroy(first);
  expect_owner(answer(), second, array, 300, "after a move construction");
  answer().move_assign(third, second);
  answer().destroy(second);
  expect_owner(answer(), third, array, 300,
               "after a move assignment and the destruction of its source");
  answer().move_assign(third, third);
  expect_owner(answer(), third, array, 300, "after being assigned to itself");

  answer().destroy(third);
  expect_freed(replaced, "the array that an assignment replaced was never freed");
}

GRADE(device_buffer, "can be assigned to and from an empty buffer", "an-owner-for-device-memory") {
  use_primary_context();
  void* const buffer = answer().create(0);
  void* const full = create_checked(answer(), 300);
  const int* const array = answer().data(full);
  answer().move_assign(buffer, full);
  answer().destroy(full);
  expect_owner(answer(), buffer, array, 300, "after an assignment to an empty buffer");

  void* const empty = answer().create(0);
  answer().move_assign(buffer, empty);
  answer().destroy(empty);
  expect(
      answer().size(buffer) == 0,
      {.rule = "array-not-moved",
       .message =
           fmt::format("after an empty buffer was assigned to it, the buffer has a size of {}",
                       answer().size(buffer)),
       .why = "The target of a move gets the state of the source, also when the source is empty.",
       .at = "DeviceBuffer"});
  answer().destroy(buffer);
  expect_freed(array, "the array that an empty buffer replaced was never freed");
}

GRADE(device_buffer, "throws when the device has too little memory", "an-owner-for-device-memory") {
  use_primary_context();
  expect(throws_cuda_error([] { answer().create(std::size_t{1} << 44); }),
         error_ignored("an allocation of 64 TiB failed", "DeviceBuffer"));
}

GRADE(device_buffer, "throws and leaks nothing when a call fails", "an-owner-for-device-memory",
      "[sim]") {
  use_primary_context();
  void* buffer = nullptr;
  expect_each_failure_thrown([&] { buffer = answer().create(500); },
                             [&] {
                               if (buffer != nullptr) answer().destroy(buffer);
                             });
}

GRADE(device_buffer, "does not throw from its destructor", "an-owner-for-device-memory", "[sim]") {
  use_primary_context();
  void* const buffer = answer().create(300);
  must(cudaDeviceSynchronize());
  expect_destructor_survives(release_calls, [&] { answer().destroy(buffer); });
}

GRADE(device_buffer, "does not throw from its move assignment", "an-owner-for-device-memory",
      "[sim]") {
  use_primary_context();
  void* const target = answer().create(300);
  void* const source = create_checked(answer(), 70);
  const int* const array = answer().data(source);
  must(cudaDeviceSynchronize());
  const InjectedFailure failure(release_calls, InjectedFailure::every_time,
                                CUDA_ERROR_DEINITIALIZED);
  const auto previous = std::set_terminate([] {
    reject({.rule = "move-throws",
            .message = "the move assignment threw when this call failed",
            .why = "The move assignment is noexcept, so an exception ends the process. Like a "
                   "destructor, it can only print the error.",
            .at = throwing_destructor().at});
  });
  answer().move_assign(target, source);
  std::set_terminate(previous);
  expect_owner(answer(), target, array, 70, "after an assignment in which the free failed");
}

GRADE(device_buffer, "allocates on the current device", "device-memory", "[sim]") {
  for (const int device : {0, 1}) {
    use_primary_context(device);
    const auto before = context_stack();
    void* const buffer = create_checked(answer(), 300);
    cudaPointerAttributes attributes{};
    must(cudaPointerGetAttributes(&attributes, answer().data(buffer)));
    expect(attributes.device == device,
           {.rule = "wrong-device",
            .message = fmt::format("allocated on device {} while device {} was current",
                                   attributes.device, device),
            .why = "The caller chooses the device, and its kernels will use the array there.",
            .at = "DeviceBuffer"});
    answer().destroy(buffer);
    expect_context_stack(before, "DeviceBuffer");
  }
}

}  // namespace hostside::grading::device_buffer_grader
