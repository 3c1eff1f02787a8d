#include <stdexcept>
#include <string>
#include <vector>

#include "common/grading/context_checks.hpp"
#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/06_kernel_launch/launch_checks.hpp"
#include "tests/lessons/06_kernel_launch/runtime_compilation/adapter.hpp"

namespace hostside::grading::runtime_compilation_grader {
namespace {

using Calls = exercises::runtime_compilation::Calls;

constexpr int threads = 5;

const std::string source = R"(
extern "C" __global__ void count_up(int* out) { out[threadIdx.x] = threadIdx.x; }

__global__ void evens(int* out) {
  int unused_so_the_log_has_a_warning;
  out[threadIdx.x] = 2 * threadIdx.x;
}

namespace tables {
template <typename T, int Step>
__global__ void multiples(T* out) { out[threadIdx.x] = Step * threadIdx.x; }
}
)";

std::vector<int> compile_and_run(const Calls& calls, const std::string& name,
                                 const std::string& text = source) {
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  const auto error = thrown_by([&] { kernel = calls.compile(text, name, module); });
  if (error && error->code() == CUDA_ERROR_NOT_FOUND) {
    reject({.rule = "kernel-not-found",
            .message = fmt::format("the module had no kernel under the name used for {}", name),
            .why = "A kernel has a mangled name unless it is extern \"C\". A template is "
                   "compiled only if you ask for it before compiling. "
                   "NVRTC's copy of the mangled name is freed when the nvrtcProgram is destroyed.",
            .at = "compile_kernel"});
  }
  if (error) throw CudaError(*error);
  expect(kernel != nullptr && module != nullptr,
         {.rule = "kernel-not-usable",
          .message = fmt::format("returned a null {} for {}", kernel ? "module" : "kernel", name),
          .why = "NVRTC only compiles. The driver loads the result and finds the kernel in it.",
          .at = "compile_kernel"});

  const DeviceArray<int> out{std::vector<int>(threads, -1)};
  CUdeviceptr address = out.address();
  void* arguments[] = {&address};
  must(cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, nullptr, arguments, nullptr));
  auto values = out.download();
  must(cuModuleUnload(module));
  return values;
}

void compare(const Calls& answer, const Calls& reference, const std::string& name, int step) {
  std::vector<int> calculated(threads);
  for (int i = 0; i < threads; ++i) calculated[i] = step * i;
  const auto actual = compile_and_run(answer, name);
  expect_like_reference(
      actual, compile_and_run(reference, name), calculated,
      {.rule = "wrong-result", .message = name + " stored other values", .at = "compile_kernel"});
  expect_no_leaks();
}

/// As expect_error(), for a failure that is known only after the call.
Mistake error_swallowed(const std::string& failure, const Where& at) {
  return {.rule = "error-ignored",
          .message = "did not throw hostside::CudaError when " + failure,
          .why =
              "The caller cannot see CUDA's status. If you do not throw, the caller assumes that "
              "the work was done.",
          .at = at};
}

}  // namespace

GRADE(runtime_compilation, "compiles and loads a plain kernel", "compiling-at-run-time") {
  on_each_device([&] { compare(answer(), reference(), "count_up", 1); });
}

GRADE(runtime_compilation, "compiles each source for the current context",
      "compiling-at-run-time") {
  use_primary_context();
  const Mistake mistake{.rule = "wrong-result",
                        .message = "evens did not store what the source of this call says",
                        .at = "compile_kernel"};
  expect_values(compile_and_run(answer(), "evens"), {0, 2, 4, 6, 8}, mistake);
  must(cuCtxPushCurrent(create_context()));
  const auto before = context_stack();
  const std::string other = "__global__ void evens(int* out) { out[threadIdx.x] = 4; }";
  expect_values(compile_and_run(answer(), "evens", other), {4, 4, 4, 4, 4}, mistake);
  expect_context_stack(before, "compile_kernel");
}

GRADE(runtime_compilation, "finds an instance of a template", "compiling-at-run-time") {
  use_primary_context();
  const int step = random_between(2, 9999);
  compare(answer(), reference(), fmt::format("tables::multiples<int, {}>", step), step);
}

GRADE(runtime_compilation, "reports the whole log of the compiler", "compiling-at-run-time") {
  use_primary_context();
  const std::string unknown = fmt::format("undeclared_{}", random_between(1000, 9999));
  // Other errors come first, so that the log is long.
  std::string broken = "__global__ void broken(int* out) {\n";
  for (int i = 0; i < 60; ++i) broken += fmt::format("  *out = earlier_mistake_{};\n", i);
  broken += "  *out = " + unknown + ";\n}";
  CUmodule module = nullptr;
  const auto error =
      thrown_by<std::runtime_error>([&] { answer().compile(broken, "broken", module); });
  const std::string what = error ? error->what() : "";
  const std::string said = what.size() > 100 ? "reported only part of the log"
                                             : fmt::format("reported only \"{}\"", what);
  expect(what.find(unknown) != std::string::npos,
         {.rule = "compile-log-lost",
          .message = fmt::format("{} for a source that uses the unknown name {}",
                                 error ? said : "threw nothing", unknown),
          .why = "NVRTC prints nothing. Only its log has the line of an error and "
                 "the reason.",
          .at = "compile_kernel"});
}

GRADE(runtime_compilation, "gives a cubin to an older driver", "compiling-at-run-time", "[sim]") {
  simulator().set_driver_version(12000);
  use_primary_context();
  // The simulator cannot run the cubin. What counts here is that it was offered one.
  tolerate("unsupported");
  CUmodule module = nullptr;
  const auto error = thrown_by([&] { answer().compile(source, "count_up", module); });
  const auto loads =
      answer_calls({"cuModuleLoadData", "cuModuleLoadDataEx", "cuModuleLoadFatBinary"});
  expect(!loads.empty() && loads.back().result != CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
         {.rule = "ptx-too-new",
          .message = "gave only PTX to a driver that is older than the toolkit",
          .why = "A driver cannot compile PTX from a later toolkit. It can run that toolkit's "
                 "machine code.",
          .at = loads.empty() ? Where("compile_kernel") : Where(loads.back())});
  expect(
      loads.back().result != CUDA_ERROR_INVALID_IMAGE &&
          loads.back().result != CUDA_ERROR_INVALID_VALUE,
      {.rule = "no-cubin",
       .message = "gave the older driver something that is not a cubin",
       .why =
           "NVRTC makes a cubin only if its options name a real GPU, as -arch=sm_90 does. "
           "Otherwise the cubin is empty. A cubin is not a C string: some of its bytes are zero.",
       .at = loads.back()});
  expect(error || loads.back().result == CUDA_SUCCESS,
         error_swallowed("the cubin was refused", loads.back()));
}

GRADE(runtime_compilation, "throws when the module cannot be loaded", "compiling-at-run-time",
      "[sim]") {
  use_primary_context();
  const InjectedFailure failure({"cuModuleLoadData", "cuModuleLoadDataEx", "cuModuleLoadFatBinary"},
                                InjectedFailure::every_time, CUDA_ERROR_OUT_OF_MEMORY);
  CUmodule module = nullptr;
  expect_error([&] { answer().compile(source, "count_up", module); }, "when the load failed",
               "compile_kernel");
}

GRADE(runtime_compilation, "throws when the kernel cannot be loaded", "modules", "[sim]") {
  use_primary_context();
  const InjectedFailure failure({"cuModuleGetFunction"}, InjectedFailure::every_time,
                                CUDA_ERROR_OUT_OF_MEMORY);
  CUmodule module = nullptr;
  const auto error = thrown_by([&] { answer().compile(source, "count_up", module); });
  expect(error || !failure.happened(),
         error_swallowed("cuModuleGetFunction failed", failure.call()));
}

}  // namespace hostside::grading::runtime_compilation_grader
