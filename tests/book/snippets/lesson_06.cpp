// Modules, packed arguments and NVRTC, in lesson 06.

#include <nvrtc.h>
#include <unistd.h>

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/cuda/module.hpp"
#include "tests/book/snippets/snippet.hpp"

namespace snippets::lesson_06 {
namespace {

std::string power_source(const std::string& exponent) {
  return "constexpr int exponent = " + exponent + ";\n" + R"(
    extern "C" __global__ void power(float* values, int count) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i >= count) return;
      float result = 1;
      for (int k = 0; k < exponent; ++k) result *= values[i];
      values[i] = result;
    })";
}

void check_nvrtc(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) throw std::runtime_error(nvrtcGetErrorString(status));
}

std::optional<std::string> compile_to_ptx(const std::string& source) {
  nvrtcProgram program = nullptr;
  check_nvrtc(nvrtcCreateProgram(&program, source.c_str(), "power.cu", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                            nvrtcDestroyProgram);
  const char* options[] = {"-arch=compute_75"};
  const nvrtcResult status = nvrtcCompileProgram(program, 1, options);

  std::size_t size = 0;
  check_nvrtc(nvrtcGetProgramLogSize(program, &size));
  std::string log(size, '\0');
  check_nvrtc(nvrtcGetProgramLog(program, log.data()));
  std::fputs(log.c_str(), stderr);
  if (status != NVRTC_SUCCESS) return std::nullopt;

  check_nvrtc(nvrtcGetPTXSize(program, &size));
  std::string ptx(size, '\0');
  check_nvrtc(nvrtcGetPTX(program, ptx.data()));
  return ptx;
}

TEST_CASE("06: NVRTC compiles a kernel for one exponent") {
  hostside::DeviceBuffer<float> values(std::vector{1.0f, 2.0f, 3.0f});
  const hostside::Module module(compile_to_ptx(power_source("3")).value());

  float* data = values.data();
  int count = 3;
  void* arguments[] = {&data, &count};
  HOSTSIDE_CHECK(
      cuLaunchKernel(module.function("power"), 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr));
  const std::vector<float> cubes = values.download();
  CHECK(cubes == std::vector{1.0f, 8.0f, 27.0f});
  CHECK(!compile_to_ptx(power_source("three")));
}

TEST_CASE("06: a module is loaded from a file, and its kernel has a mangled name") {
  const hostside::PrimaryContext primary(0);
  const hostside::ScopedContext scope(primary.get());
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("scale_" + std::to_string(getpid()) + ".ptx");
  std::string ptx = compile_to_ptx("__global__ void scale(float*, float, int) {}").value();
  ptx.pop_back();  // A file has no final zero byte.
  std::ofstream(path) << ptx;

  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  HOSTSIDE_CHECK(cuModuleLoad(&module, path.c_str()));
  HOSTSIDE_CHECK(cuModuleGetFunction(&kernel, module, "_Z5scalePffi"));
  CHECK(cuModuleGetFunction(&kernel, module, "scale") == CUDA_ERROR_NOT_FOUND);
  HOSTSIDE_CHECK(cuModuleUnload(module));
  std::filesystem::remove(path);
}

struct Arguments {
  char a;
  double b;
  int* c;
  short d;
};
static_assert(alignof(double) == 8 && offsetof(Arguments, b) == 8);
static_assert(offsetof(Arguments, d) + sizeof(short) == 26);
static_assert(sizeof(Arguments) == 32);

TEST_CASE("06: a struct without its final padding is a packed buffer") {
  hostside::DeviceBuffer<int> result(1);
  const std::string source =
      R"(extern "C" __global__ void sum(char a, double b, int* c, short d) { *c = a + b + d; })";
  const hostside::Module module(compile_to_ptx(source).value());
  Arguments arguments{1, 20, result.data(), 300};
  const auto launch = [&](std::size_t size) {
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &arguments, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    return cuLaunchKernel(module.function("sum"), 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra);
  };
  CHECK(launch(sizeof arguments) == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  CHECK(launch(26) == CUDA_SUCCESS);
  CHECK(result.download()[0] == 321);
}

}  // namespace
}  // namespace snippets::lesson_06
