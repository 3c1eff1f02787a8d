#include <algorithm>
#include <cstddef>
#include <vector>

#include "common/grading/destructor_checks.hpp"
#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/05_memory_kinds/memory_checks.hpp"
#include "tests/lessons/05_memory_kinds/pinned_buffer/adapter.hpp"

namespace hostside::grading::pinned_buffer_grader {
namespace {

using Calls = exercises::pinned_buffer::Calls;

CUstream make_stream() {
  CUstream stream = nullptr;
  must(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  return stream;
}

Where last_copy() {
  if (!on_simulator()) return "upload";
  const auto copies = answer_operations(sim::Operation::Kind::copy);
  return copies.empty() ? Where("upload") : Where(copies.back());
}

Mistake host_waited(const char* function) {
  return {.rule = "host-waited",
          .message = fmt::format("{} waited for the earlier work in the stream", function),
          .why =
              "The host must not wait when it queues a copy. A call that synchronises waits. Any "
              "copy to or from pageable memory may also wait.",
          .at = function};
}

void* create_for_host(const Calls& calls, std::size_t size) {
  void* const buffer = calls.create(size);
  expect(calls.data(buffer) != nullptr && type_of(calls.data(buffer)) != cudaMemoryTypeDevice,
         {.rule = "not-host-memory",
          .message = "data() is not memory that the host can read and write",
          .why = "The caller fills and reads this array with ordinary C++.",
          .at = "PinnedBuffer"});
  return buffer;
}

/// The array holds zeros when the upload is queued, and `values` when its turn comes.
std::vector<int> upload_after_late_fill(const Calls& calls, const std::vector<int>& values) {
  struct Fill {
    const std::vector<int>* values;
    int* array;
  };
  void* const buffer = create_for_host(calls, values.size());
  Fill fill{&values, calls.data(buffer)};
  std::fill_n(fill.array, values.size(), 0);
  const DeviceArray<int> device(std::vector<int>(values.size()));

  const CUstream stream = make_stream();
  StreamGate gate(stream);
  const auto run_fill = [](void* data) {
    const Fill& job = *static_cast<Fill*>(data);
    std::ranges::copy(*job.values, job.array);
  };
  must(cuLaunchHostFunc(stream, run_fill, &fill));
  calls.upload(buffer, device.data(), stream);
  gate.expect_nobody_waited(host_waited("upload"));
  // A copy that went to another stream now runs, certainly too early.
  must(cuStreamSynchronize(CU_STREAM_LEGACY));
  gate.open();
  return device.download();
}

}  // namespace

GRADE(pinned_buffer, "an upload reads the array in stream order", "pageable-and-pinned") {
  on_each_device([&] {
    const auto values = random_values(random_between<std::size_t>(101, 199), 1, 9999);
    const auto actual = upload_after_late_fill(answer(), values);
    expect_like_reference(
        actual, upload_after_late_fill(reference(), values), values,
        {.rule = "source-read-out-of-turn",
         .message = "the upload did not see what earlier work in the stream wrote to the array",
         .why = "A copy reads its source in stream order only if the copy is in that stream and "
                "the source is pinned. CUDA may read pageable memory during the call.",
         .at = last_copy()});
  });
}

GRADE(pinned_buffer, "a download returns while the stream is still busy", "pageable-and-pinned") {
  use_primary_context();
  const auto values = random_values(random_between<std::size_t>(5001, 9999), 1, 9999);
  const DeviceArray<int> source(values);
  const DeviceArray<int> device(std::vector<int>(values.size()));
  void* const buffer = create_for_host(answer(), values.size());
  const CUstream stream = make_stream();

  StreamGate gate(stream);
  must(cuMemcpyDtoDAsync(device.address(), source.address(), source.bytes(), stream));
  answer().download(buffer, device.data(), stream);
  gate.expect_nobody_waited(host_waited("download"));
  gate.open();
  must(cuStreamSynchronize(stream));
  const int* const array = answer().data(buffer);
  expect_values(
      std::vector(array, array + values.size()), values,
      {.rule = "wrong-result",
       .message = "after the stream had finished, the array differed from the device's array",
       .at = "download"});
}

GRADE(pinned_buffer, "the array is pinned until the buffer is destroyed", "pageable-and-pinned") {
  use_primary_context();
  for (const std::size_t size : {3000, 1, 1'000'001}) {
    void* const buffer = answer().create(size);
    const int* const array = answer().data(buffer);
    // Another buffer's life must not affect this one.
    answer().destroy(answer().create(size));
    expect(type_of(array) == cudaMemoryTypeHost && type_of(array + size - 1) == cudaMemoryTypeHost,
           {.rule = "not-pinned",
            .message = fmt::format("an array of {} ints is not all pinned host memory", size),
            .why = "A copy engine can read only pinned memory directly, because pinned pages do "
                   "not move.",
            .at = "PinnedBuffer"});
    answer().destroy(buffer);
    expect_no_leaks();
    expect(type_of(array) == cudaMemoryTypeUnregistered,
           {.rule = "leak",
            .message = "the array was still pinned after the destructor",
            .at = "PinnedBuffer"});
  }
}

GRADE(pinned_buffer, "throws when no memory can be pinned", "pageable-and-pinned", "[sim]") {
  use_primary_context();
  const InjectedFailure failure(allocation_calls, InjectedFailure::every_time,
                                CUDA_ERROR_OUT_OF_MEMORY);
  expect(throws_cuda_error([] { answer().create(3000); }),
         error_ignored("the allocation failed", "PinnedBuffer"));
}

GRADE(pinned_buffer, "does not throw from its destructor", "an-owner-for-device-memory", "[sim]") {
  use_primary_context();
  void* const buffer = answer().create(300);
  // An answer that registered its array can do no better when the unregistering fails.
  tolerate("freed-while-registered");
  expect_destructor_survives(release_calls, [&] { answer().destroy(buffer); });
}

GRADE(pinned_buffer, "throws when a copy cannot be queued", "pageable-and-pinned", "[sim]") {
  use_primary_context();
  void* const buffer = create_for_host(answer(), 300);
  const DeviceArray<int> device(std::vector<int>(300));
  const CUstream stream = make_stream();
  const InjectedFailure failure({"cuMemcpyAsync", "cuMemcpyHtoDAsync", "cuMemcpyDtoHAsync"},
                                InjectedFailure::every_time, CUDA_ERROR_UNKNOWN);
  bool threw = throws_cuda_error([&] { answer().upload(buffer, device.data(), stream); });
  expect(threw || !failure.happened(), error_ignored("the copy was refused", "upload"));
  threw = throws_cuda_error([&] { answer().download(buffer, device.data(), stream); });
  expect(threw || !failure.happened(), error_ignored("the copy was refused", "download"));
}

}  // namespace hostside::grading::pinned_buffer_grader
