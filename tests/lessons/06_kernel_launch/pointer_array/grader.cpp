#include <numeric>
#include <string>
#include <vector>

#include "common/grading/grading.hpp"
#include "tests/lessons/06_kernel_launch/launch_checks.hpp"
#include "tests/lessons/06_kernel_launch/pointer_array/adapter.hpp"

namespace hostside::grading::pointer_array_grader {
namespace {

using Calls = exercises::pointer_array::Calls;

constexpr const char* label_ptx = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .entry _Z5labelPxPfxfi(
    .param .u64 ids, .param .u64 weights, .param .u64 first_id, .param .f32 weight,
    .param .u32 count) {
  .reg .pred %p<2>;
  .reg .f32 %f<2>;
  .reg .b32 %r<6>;
  .reg .b64 %rd<12>;
  ld.param.u32 %r1, [count];
  mov.u32 %r2, %ctaid.x;
  mov.u32 %r3, %ntid.x;
  mov.u32 %r4, %tid.x;
  mad.lo.s32 %r5, %r2, %r3, %r4;
  setp.ge.s32 %p1, %r5, %r1;
  @%p1 bra DONE;
  ld.param.u64 %rd1, [ids];
  ld.param.u64 %rd2, [weights];
  ld.param.u64 %rd3, [first_id];
  ld.param.f32 %f1, [weight];
  cvta.to.global.u64 %rd4, %rd1;
  cvta.to.global.u64 %rd5, %rd2;
  cvt.s64.s32 %rd6, %r5;
  add.s64 %rd7, %rd3, %rd6;
  mul.wide.s32 %rd8, %r5, 8;
  add.s64 %rd9, %rd4, %rd8;
  st.global.u64 [%rd9], %rd7;
  mul.wide.s32 %rd10, %r5, 4;
  add.s64 %rd11, %rd5, %rd10;
  st.global.f32 [%rd11], %f1;
DONE:
  ret;
}
)";

struct Labels {
  std::vector<long long> ids;
  std::vector<float> weights;
};

Labels run(const Calls& calls, CUmodule module, int first_id, double weight, int count) {
  const DeviceArray<long long> ids{std::vector<long long>(count, -1)};
  const DeviceArray<float> weights{std::vector<float>(count, -1)};
  const auto error = thrown_by(
      [&] { calls.launch(module, ids.address(), weights.address(), first_id, weight, count); });
  if (error) {
    const bool not_found = error->code() == CUDA_ERROR_NOT_FOUND;
    reject({.rule = not_found ? "kernel-not-found" : "launch-refused",
            .message = "threw " + name_of(*error),
            .why = not_found
                       ? "In a module, a kernel has the name that follows .entry in the PTX. For "
                         "a C++ function, this name differs from the name in the source."
                       : "The kernel must come from this call's module, and the array needs one "
                         "valid address for each parameter. A block has at most 1,024 threads.",
            .at = "launch_label"});
  }
  return {ids.download(), weights.download()};
}

template <typename T>
void expect_received(const char* parameter, T actual, T expected) {
  expect(
      actual == expected,
      {.rule = "argument-type-mismatch",
       .message = fmt::format("the kernel received {} for {}, not {}", actual, parameter, expected),
       .why = "From each address the driver copies as many bytes as the kernel's parameter "
              "has. It cannot know what type is really there, and converts nothing.",
       .at = "launch_label"});
}

}  // namespace

GRADE(pointer_array, "the kernel receives each value", "launching-through-the-driver") {
  use_primary_context();
  const CUmodule module = load_ptx(label_ptx);
  // Both signs: whatever lies beside an int cannot complete both to the right 64 bits.
  for (const int sign : {1, -1}) {
    const int first_id = sign * random_between(1000, 999'999);
    const double weight = random_between(2, 99) + 0.5;
    const Labels labels = run(answer(), module, first_id, weight, 1);
    expect(labels.ids[0] != -1 || labels.weights[0] != -1,
           {.rule = "wrong-result", .message = "nothing was written", .at = "launch_label"});
    expect_received("weight", labels.weights[0], static_cast<float>(weight));
    expect_received<long long>("first_id", labels.ids[0], first_id);
  }
}

GRADE(pointer_array, "labels every element", "launching-through-the-driver") {
  use_primary_context();
  const CUmodule module = load_ptx(label_ptx);
  // The last needs more than 1024 blocks of 128, so it fails if grid and block are swapped.
  for (const int count : {128, 1001, 131'073}) {
    // The ids cross the largest int.
    const int first_id = 0x7fff'ffff - random_between(1, 99);
    const double weight = random_between(0.5, 99.0);
    const Labels actual = run(answer(), module, first_id, weight, count);
    const Labels expected = run(reference(), module, first_id, weight, count);
    std::vector<long long> ids(count);
    std::iota(ids.begin(), ids.end(), static_cast<long long>(first_id));
    const Mistake mistake{
        .rule = "wrong-result",
        .message = fmt::format("some of {} elements have a wrong id or weight", count),
        .at = "launch_label"};
    expect_like_reference(actual.ids, expected.ids, ids, mistake);
    expect_like_reference(actual.weights, expected.weights,
                          std::vector(count, static_cast<float>(weight)), mistake);
  }
}

GRADE(pointer_array, "reports a refused launch", "launching-through-the-driver", "[sim]") {
  use_primary_context();
  const CUmodule module = load_ptx(label_ptx);
  const DeviceArray<long long> ids(1);
  const DeviceArray<float> weights(1);
  expect_refused_launch_reported(
      [&] { answer().launch(module, ids.address(), weights.address(), 1, 1, 1); }, "launch_label");
}

GRADE(pointer_array, "uses the module that it is given", "modules") {
  use_primary_context();
  run(answer(), load_ptx(label_ptx), 1, 1, 1);
  // This module's kernel counts down.
  std::string other = label_ptx;
  other.replace(other.find("add.s64 %rd7"), 3, "sub");
  expect_values(
      run(answer(), load_ptx(other.c_str()), 10, 1, 2).ids, {10, 9},
      {.rule = "wrong-module",
       .message = "a call with a second module did not run that module's kernel",
       .why = "A function handle belongs to one module. It cannot be used for another module.",
       .at = "launch_label"});
}

GRADE(pointer_array, "queues the kernel in the default stream", "launching-through-the-driver",
      "[sim]") {
  use_primary_context();
  const CUmodule module = load_ptx(label_ptx);
  const DeviceArray<long long> ids(1);
  const DeviceArray<float> weights(1);
  expect_in_default_stream(
      [&] { answer().launch(module, ids.address(), weights.address(), 1, 1, 1); }, "launch_label");
}

}  // namespace hostside::grading::pointer_array_grader
