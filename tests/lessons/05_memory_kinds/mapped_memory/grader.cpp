#include <algorithm>
#include <cstddef>
#include <vector>

#include "common/grading/destructor_checks.hpp"
#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/05_memory_kinds/mapped_memory/adapter.hpp"
#include "tests/lessons/05_memory_kinds/memory_checks.hpp"

namespace hostside::grading::mapped_memory_grader {

GRADE(mapped_memory, "the kernel negates the caller's memory", "registered-and-mapped") {
  on_each_device([&] {
    for (const std::size_t count : {1000, 1, 5003, 0}) {
      std::vector<int> actual = random_values(count, 1, 9999);
      std::vector<int> expected = actual;
      std::vector<int> calculated = actual;
      for (int& value : calculated) value = -value;

      answer().negate(actual);
      expect_work_awaited();
      expect_no_leaks();
      reference().negate(expected);
      expect_like_reference(actual, expected, calculated,
                            {.rule = "wrong-result",
                             .message = fmt::format("{} values were not all negated", count),
                             .at = "negate_in_place"});
    }
  });
}

GRADE(mapped_memory, "leaves the memory pageable", "registered-and-mapped") {
  use_primary_context();
  std::vector<int> values = random_values(3001, 1, 9999);
  answer().negate(values);
  expect_no_leaks();
  expect(type_of(values.data()) == cudaMemoryTypeUnregistered,
         {.rule = "leak",
          .message = "the caller's memory was still registered when the function returned",
          .why = "The caller will free the memory, and does not know that it is registered.",
          .at = "HostRegistration"});
}

GRADE(mapped_memory, "works directly on the caller's memory, with no copy", "registered-and-mapped",
      "[sim]") {
  use_primary_context();
  std::vector<int> values = random_values(3001, 1, 9999);
  answer().negate(values);
  const char* const why = "A kernel can read and write registered memory directly, over the bus.";
  expect_kernel_and_no_copy("negate_in_place", why);
  expect(!answer_calls({"cuMemHostRegister"}).empty(),
         {.rule = "needless-copy",
          .message = "never registered the caller's memory, so the kernel worked on a copy",
          .why = why,
          .at = "negate_in_place"});
}

GRADE(mapped_memory, "throws and leaks nothing when a call fails", "registered-and-mapped",
      "[sim]") {
  use_primary_context();
  std::vector<int> values = random_values(3001, 1, 9999);
  expect_each_failure_thrown([&] { answer().negate(values); });
}

GRADE(mapped_memory, "waits for the kernel before the mapping ends", "registered-and-mapped",
      "[sim]") {
  use_primary_context();
  std::vector<int> values = random_values(3001, 1, 9999);
  const auto is_too_early = [](const sim::Call& call) {
    return is_answer_call(call, {"cuMemHostUnregister"}) &&
           !std::ranges::all_of(answer_operations(sim::Operation::Kind::kernel),
                                &sim::Operation::awaited);
  };
  // With CUDA_SUCCESS nothing fails: this only notices the call.
  const InjectedFailure early(is_too_early, InjectedFailure::every_time, CUDA_SUCCESS);
  answer().negate(values);
  expect(!early.happened(),
         {.rule = "unregistered-too-early",
          .message = "unregistered the memory without first waiting for the kernel",
          .why = "CUDA does not promise that unregistering waits for the kernel. Also, only the "
                 "status of a wait tells you whether the kernel failed.",
          .at = early.call()});
}

GRADE(mapped_memory, "does not throw from its destructor", "an-owner-for-device-memory", "[sim]") {
  use_primary_context();
  std::vector<int> values = random_values(3001, 1, 9999);
  // The function itself may report the failure by throwing.
  expect_destructor_survives(release_calls,
                             [&] { throws_cuda_error([&] { answer().negate(values); }); });
  // The answer's wait has failed too, and its kernel must end before `values` does.
  must(cuCtxSynchronize());
}

}  // namespace hostside::grading::mapped_memory_grader
