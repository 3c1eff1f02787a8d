#include <utility>
#include <vector>

#include "common/grading/grading.hpp"
#include "tests/lessons/04_primary_context/polite_library/adapter.hpp"
#include "tests/lessons/04_primary_context/primary_checks.hpp"

namespace hostside::grading::polite_library_grader {
namespace {

void expect_in_primary(CUdeviceptr address, std::size_t bytes, int ordinal) {
  expect_owned_by(address, primary_of(device_at(ordinal)),
                  fmt::format("the primary context of device {}", ordinal), "Workspace");
  expect_size(address, bytes, "Workspace");
}

/// One workspace from its constructor to its destructor, for a caller with this stack.
void use_workspace(const exercises::polite_library::Calls& calls, int ordinal,
                   const std::vector<CUcontext>& stack) {
  const std::size_t bytes = some_bytes();
  void* const workspace = calls.make(ordinal, bytes);
  const CUdeviceptr address = calls.address(workspace);
  expect_context_stack(stack, "Workspace");
  expect_in_primary(address, bytes, ordinal);
  calls.drop(workspace);
  expect_context_stack(stack, "Workspace");
  expect_freed(address, "Workspace");
}

}  // namespace

GRADE(polite_library, "frees its own memory, and not the caller's memory",
      "a-library-shares-the-process") {
  must(cudaSetDevice(0));
  const std::vector<int> values = random_values(777, -9999, 9999);
  const DeviceArray<int> callers_memory(values);

  void* const workspace = answer().make(0, some_bytes());
  const CUdeviceptr address = answer().address(workspace);
  answer().drop(workspace);
  expect_survived(callers_memory.address(), "Workspace");
  expect_freed(address, "Workspace");
  expect_values(callers_memory.download(), values,
                {.rule = "caller-memory-destroyed",
                 .message = "the caller's memory has changed",
                 .at = "Workspace"});
}

GRADE(polite_library, "restores the caller's context, even a private one",
      "a-library-shares-the-process") {
  const CUcontext primary = use_primary_context();
  use_workspace(answer(), 0, push_callers_context());
  must(cuCtxPopCurrent(nullptr));
  use_workspace(answer(), 0, {primary});
  must(cuCtxPopCurrent(nullptr));
  use_workspace(answer(), 0, {});
}

GRADE(polite_library, "works as the first CUDA code, on an empty stack",
      "a-library-shares-the-process") {
  const std::size_t bytes = some_bytes();
  void* workspace = nullptr;
  const bool threw = throws_cuda_error([&] { workspace = answer().make(0, bytes); });
  expect(!threw, {.rule = "needs-earlier-call",
                  .message = "threw when it was the first CUDA code in the process",
                  .why = "A runtime call starts the driver by itself, but a driver call does not. "
                         "Also, no context is current yet.",
                  .at = "Workspace"});
  expect_context_stack({}, "Workspace");
  expect_in_primary(answer().address(workspace), bytes, 0);
  answer().drop(workspace);
  expect_context_stack({}, "Workspace");
}

GRADE(polite_library, "restores the stack when memory runs out", "a-library-shares-the-process") {
  const std::vector<CUcontext> stack = push_callers_context();
  expect_cuda_error([&] { answer().make(0, too_many_bytes); }, "when asked for 64 TiB",
                    "Workspace");
  expect_context_stack(stack, "Workspace");

  must(cuCtxPopCurrent(nullptr));
  expect_cuda_error([&] { answer().make(0, too_many_bytes); }, "when asked for 64 TiB",
                    "Workspace");
  expect_context_stack({}, "Workspace");
}

GRADE(polite_library, "throws if the device does not exist", "a-library-shares-the-process") {
  const CUcontext primary = use_primary_context();
  expect_cuda_error([&] { answer().make(1000, some_bytes()); }, "for device 1000", "Workspace");
  expect_context_stack({primary}, "Workspace");
}

GRADE(polite_library, "does not change the caller's device", "a-library-shares-the-process",
      "[sim]") {
  for (int ordinal : {1, 0}) {
    must(cudaSetDevice(1 - ordinal));
    use_workspace(answer(), ordinal, context_stack());
  }
}

GRADE(polite_library, "does not throw from its destructor", "a-library-shares-the-process",
      "[sim]") {
  expect_no_throw_on_drop([] { return answer().make(0, some_bytes()); }, answer().drop);
}

GRADE(polite_library, "several workspaces are independent of each other",
      "a-library-shares-the-process", "[sim]") {
  const std::size_t bytes = some_bytes();
  std::vector<std::pair<void*, int>> workspaces;
  for (const int ordinal : {0, 1, 0})
    workspaces.emplace_back(answer().make(ordinal, bytes), ordinal);
  expect_context_stack({}, "Workspace");

  for (const auto& [workspace, ordinal] : workspaces) {
    const CUdeviceptr address = answer().address(workspace);
    expect_in_primary(address, bytes, ordinal);
    // The destructor finds another stack than the constructor did.
    const std::vector<CUcontext> stack = push_callers_context();
    answer().drop(workspace);
    expect_context_stack(stack, "Workspace");
    expect_freed(address, "Workspace");
  }
}

GRADE(polite_library, "restores the stack, whichever call fails", "a-library-shares-the-process",
      "[sim]") {
  use_primary_context(1);
  const DeviceArray<char> callers_memory(some_bytes());
  push_callers_context();
  const std::size_t bytes = some_bytes();
  with_each_call_of_constructor_failing([&] { return answer().make(1, bytes); },
                                        [&](void* workspace) {
                                          expect_in_primary(answer().address(workspace), bytes, 1);
                                          answer().drop(workspace);
                                        },
                                        "Workspace");
  expect_survived(callers_memory.address(), "Workspace");
}

}  // namespace hostside::grading::polite_library_grader
