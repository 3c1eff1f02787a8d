#include "common/grading/grading.hpp"
#include "tests/lessons/04_primary_context/primary_checks.hpp"
#include "tests/lessons/04_primary_context/primary_owner/adapter.hpp"

namespace hostside::grading::primary_owner_grader {
namespace {

void expect_holds_primary(CUcontext context, CUdevice device) {
  expect(primary_is_active(device) && context == primary_of(device),
         {.rule = "not-the-primary-context",
          .message =
              context == nullptr
                  ? "get() gave a null context"
                  : fmt::format(
                        "get() gave a context that is not the active primary context of device {}",
                        device),
          .why = "Each device has one primary context. Its users do not create it: they retain it. "
                 "It is active while any user holds a reference.",
          .at = last_call({"cuCtxCreate", "cuDevicePrimaryCtxRetain"}, "PrimaryContext")});
}

}  // namespace

GRADE(primary_owner, "keeps the primary context active while it exists", "retain-and-release") {
  const CUdevice device = device_at(0);
  void* const owner = answer().make(device);
  expect_holds_primary(answer().get(owner), device);
  expect_context_stack({}, "PrimaryContext");
  answer().drop(owner);
  expect_primary_released(device, "after its only owner was destroyed", "PrimaryContext");
  expect_no_leaks();
}

GRADE(primary_owner, "allocates in the primary context, whichever context is current",
      "retain-and-release") {
  void* const owner = answer().make(device_at(0));
  CUdeviceptr address = 0;
  const std::size_t bytes = some_bytes();
  const auto allocate = [&] { address = answer().allocate(owner, bytes); };
  const auto allocate_too_much = [&] { answer().allocate(owner, too_many_bytes); };
  const bool threw = throws_cuda_error(allocate);
  expect(!threw, {.rule = "context-not-current",
                  .message = "allocate threw on a thread with an empty stack",
                  .why = "Unlike cuCtxCreate, retaining a context does not make it current.",
                  .at = "allocate"});
  expect_context_stack({}, "allocate");
  expect_owned_by(address, answer().get(owner), "the primary context", "allocate");
  expect_size(address, bytes, "allocate");
  expect_cuda_error(allocate_too_much, "when asked for 64 TiB", "allocate");
  expect_context_stack({}, "allocate");

  const std::vector<CUcontext> stack = push_callers_context();
  allocate();
  expect_context_stack(stack, "allocate");
  expect_owned_by(address, answer().get(owner), "the primary context", "allocate");
  expect_cuda_error(allocate_too_much, "when asked for 64 TiB", "allocate");
  expect_context_stack(stack, "allocate");
  answer().drop(owner);
  expect_context_stack(stack, "PrimaryContext");
  expect_primary_released(device_at(0), "after an owner that had allocated was destroyed",
                          "PrimaryContext");
}

GRADE(primary_owner, "releases only its own reference", "retain-and-release") {
  const CUdevice device = device_at(0);
  const CUcontext primary = use_primary_context();
  const DeviceArray<char> callers_memory(some_bytes());

  void* const first = answer().make(device);
  void* const second = answer().move(first);
  expect_holds_primary(answer().get(second), device);
  const CUdeviceptr address = answer().allocate(second, some_bytes());
  expect_context_stack({primary}, "allocate");
  answer().drop(first);
  answer().drop(second);
  expect_survived(callers_memory.address(), "PrimaryContext");
  expect(
      owner_of(address) != nullptr,
      {.rule = "not-allocated",
       .message = "the memory from allocate was freed when its PrimaryContext was destroyed",
       .why =
           "The caller frees that memory. The caller may also keep the context active for longer.",
       .at = last_call({"cuMemFree"}, "PrimaryContext")});
  expect_context_stack({primary}, "PrimaryContext");

  must(cuCtxPopCurrent(nullptr));
  must(cuDevicePrimaryCtxRelease(device));
  expect_primary_released(device, "after a moved owner was destroyed", "PrimaryContext");
}

GRADE(primary_owner, "throws if the device does not exist", "retain-and-release") {
  device_at(0);
  expect_cuda_error([&] { answer().make(1000); }, "for device 1000", "PrimaryContext");
}

GRADE(primary_owner, "a move passes on the reference and the device", "retain-and-release",
      "[sim]") {
  const CUdevice device = device_at(1);
  void* const first = answer().make(device);
  void* const second = answer().move(first);
  answer().drop(first);
  expect_holds_primary(answer().get(second), device);
  const CUcontext callers = use_primary_context(0);
  const CUdeviceptr address = answer().allocate(second, some_bytes());
  expect_owned_by(address, answer().get(second), "the primary context of device 1", "allocate");
  answer().drop(second);
  expect_context_stack({callers}, "PrimaryContext");
  expect_primary_released(device, "on device 1 after its owner was destroyed", "PrimaryContext");
}

GRADE(primary_owner, "does not throw from its destructor", "retain-and-release", "[sim]") {
  expect_no_throw_on_drop([] { return answer().make(device_at(0)); }, answer().drop);
}

GRADE(primary_owner, "each owner has its own reference", "retain-and-release", "[sim]") {
  const std::vector<CUcontext> stack = push_callers_context();
  void* const first = answer().make(device_at(0));
  void* const elsewhere = answer().make(device_at(1));
  void* const second = answer().make(device_at(0));
  expect_context_stack(stack, "PrimaryContext");
  void* const moved = answer().move(first);
  // An owner that has been moved from has no reference to pass on.
  answer().drop(answer().move(first));
  answer().drop(first);
  expect_holds_primary(answer().get(moved), device_at(0));
  answer().drop(moved);
  expect_holds_primary(answer().get(second), device_at(0));
  answer().drop(second);
  expect_primary_released(device_at(0), "after both of its owners were destroyed",
                          "PrimaryContext");
  expect_holds_primary(answer().get(elsewhere), device_at(1));
  answer().drop(elsewhere);
  expect_no_leaks();
}

GRADE(primary_owner, "throws if the context cannot be made current", "retain-and-release",
      "[sim]") {
  const std::vector<CUcontext> stack = push_callers_context();
  void* const owner = answer().make(device_at(0));
  const InjectedFailure failure = fail_to_make_current();
  expect_cuda_error([&] { answer().allocate(owner, some_bytes()); },
                    "when the context could not be made current", "allocate");
  expect_context_stack(stack, "allocate");
}

}  // namespace hostside::grading::primary_owner_grader
