#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "common/grading/grading.hpp"
#include "tests/lessons/05_memory_kinds/memory_checks.hpp"
#include "tests/lessons/05_memory_kinds/pointer_kind/adapter.hpp"

namespace hostside::grading::pointer_kind_grader {
namespace {

using Calls = exercises::pointer_kind::Calls;

constexpr std::size_t bytes = 20'000;

struct Judge {
  const Calls& answer;
  const Calls& reference;

  void expect_kind(const void* pointer, std::string_view kind, std::string_view what) const {
    REQUIRE(reference.kind(pointer) == kind);
    std::string_view actual;
    expect(!throws_cuda_error([&] { actual = answer.kind(pointer); }),
           {.rule = "answer-taken-for-error",
            .message = fmt::format("threw for {}", what),
            .why = "Some queries fail for memory that CUDA does not know. For this function, such "
                   "memory is a normal result.",
            .at = "kind_of"});
    expect(
        actual == kind,
        {.rule = "wrong-kind",
         .message = fmt::format("gave {}, not {}, for {}", actual, kind, what),
         .why = "An address does not show the kind of its memory, and the kind can change. CUDA "
                "keeps a table of the address ranges that it knows, with the kind of each range.",
         .at = "kind_of"});
    const cudaError_t left = cudaGetLastError();
    expect(left == cudaSuccess,
           {.rule = "error-left-behind",
            .message = fmt::format("left {} as the last error when given {}", name_of(left), what),
            .why = "The check after the caller's next launch would report this error as the "
                   "launch's error.",
            .at = "kind_of"});
  }

  void expect_range(const void* start, std::string_view kind, std::string_view what) const {
    expect_kind(start, kind, what);
    expect_kind(static_cast<const char*>(start) + random_between<std::size_t>(1, bytes - 1), kind,
                fmt::format("the inside of {}", what));
    expect_kind(static_cast<const char*>(start) + bytes - 1, kind,
                fmt::format("the last byte of {}", what));
  }
};

}  // namespace

GRADE(pointer_kind, "recognises device and pinned memory", "asking-a-pointer") {
  use_primary_context();
  const Judge judge{answer(), reference()};
  judge.expect_range(DeviceArray<char>(bytes).data(), "device", "memory from cuMemAlloc");
  void* pinned = nullptr;
  must(cudaMallocHost(&pinned, bytes));
  judge.expect_range(pinned, "pinned", "memory from cudaMallocHost");
}

GRADE(pointer_kind, "recognises pageable memory, with no error", "asking-a-pointer") {
  use_primary_context();
  const Judge judge{answer(), reference()};
  const std::vector<char> heap(bytes);
  judge.expect_range(heap.data(), "pageable", "a vector's memory");
  judge.expect_kind(&judge, "pageable", "a local variable");
  judge.expect_kind(&bytes, "pageable", "a global variable");
  judge.expect_kind(nullptr, "pageable", "a null pointer");
}

GRADE(pointer_kind, "notices when memory is registered and unregistered", "asking-a-pointer") {
  use_primary_context();
  const Judge judge{answer(), reference()};
  std::vector<char> heap(bytes);
  must(cudaHostRegister(heap.data(), bytes, cudaHostRegisterDefault));
  judge.expect_range(heap.data(), "pinned", "registered memory");
  must(cudaHostUnregister(heap.data()));
  judge.expect_range(heap.data(), "pageable", "memory that is no longer registered");
}

GRADE(pointer_kind, "recognises managed memory", "asking-a-pointer", "[managed]") {
  use_primary_context();
  void* managed = nullptr;
  must(cudaMallocManaged(&managed, bytes, cudaMemAttachGlobal));
  Judge{answer(), reference()}.expect_range(managed, "managed", "memory from cudaMallocManaged");
}

GRADE(pointer_kind, "throws when the query itself fails", "asking-a-pointer", "[sim]") {
  use_primary_context();
  const DeviceArray<char> device(bytes);
  expect_each_failure_thrown([&] { answer().kind(device.data()); });
  expect_each_failure_thrown([&] { answer().kind(&device); });
}

GRADE(pointer_kind, "recognises memory from a pool and from another device", "asking-a-pointer",
      "[sim]") {
  use_primary_context(1);
  const DeviceArray<char> elsewhere(bytes);
  use_primary_context(0);
  const auto before = context_stack();
  const Judge judge{answer(), reference()};
  judge.expect_range(elsewhere.data(), "device", "memory of another device");
  void* pooled = nullptr;
  must(cudaMallocAsync(&pooled, bytes, nullptr));
  must(cudaStreamSynchronize(nullptr));
  judge.expect_range(pooled, "device", "memory from cudaMallocAsync");
  expect_context_stack(before, "kind_of");
}

GRADE(pointer_kind, "leaves the caller's error in the slot", "asking-a-pointer", "[sim]") {
  use_primary_context();
  const DeviceArray<char> device(bytes);
  const auto is_failed = [](const sim::Call& call) { return call.by_runtime && call.result != 0; };
  for (const void* pointer : std::vector<const void*>{device.data(), &device}) {
    void* unused = nullptr;
    REQUIRE(cudaMalloc(&unused, too_many_bytes) == cudaErrorMemoryAllocation);
    const bool threw = throws_cuda_error([&] { answer().kind(pointer); });
    // A failed runtime call replaces the error, and nothing can put it back.
    if (std::ranges::any_of(answer_calls(), is_failed)) return;
    expect(!threw && cudaGetLastError() == cudaErrorMemoryAllocation,
           {.rule = "callers-error-lost",
            .message = threw ? "threw for an error that the caller had left in the last-error slot"
                             : "removed the caller's error from the last-error slot",
            .why = "The slot may hold the only record of a failure in other code. Empty the slot "
                   "only after one of your own runtime calls has failed.",
            .at = last_call({"cudaGetLastError"}, "kind_of")});
  }
}

}  // namespace hostside::grading::pointer_kind_grader
