// Launches through the driver, in lessons 06, 07 and 09.

#include "tests/book/snippets/snippet.hpp"

namespace {

/// The kernel scales one element.
constexpr const char* image = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .entry _Z5scalePffi(.param .u64 values, .param .f32 factor, .param .u32 count) {
  .reg .b64 %a; .reg .f32 %f; .reg .f32 %v; .reg .b32 %t; .reg .b32 %b; .reg .pred %other;
  mov.u32 %t, %tid.x;
  mov.u32 %b, %ctaid.x;
  or.b32 %t, %t, %b;
  setp.ne.u32 %other, %t, 0;
  @%other ret;
  ld.param.u64 %a, [values];
  ld.param.f32 %f, [factor];
  ld.f32 %v, [%a];
  mul.f32 %v, %v, %f;
  st.f32 [%a], %v;
  ret;
})";

TEST_CASE("06: a module's kernel is launched through a pointer array") {
  hostside::DeviceBuffer<float> buffer(std::vector{1.5f});
  float* values = buffer.data();
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  HOSTSIDE_CHECK(cuModuleLoadData(&module, image));
  HOSTSIDE_CHECK(cuModuleGetFunction(&kernel, module, "_Z5scalePffi"));

  float factor = 2.0f;
  int count = 1000;
  void* arguments[] = {&values, &factor, &count};
  HOSTSIDE_CHECK(cuLaunchKernel(kernel, 4, 1, 1, 256, 1, 1, 0, nullptr, arguments, nullptr));
  CHECK(buffer.download()[0] == 3.0f);
  HOSTSIDE_CHECK(cuModuleUnload(module));
}

// The last two are only compiled. One has undefined behaviour, and the simulator lacks the other.

struct Tensor {
  float* values = nullptr;
  float* data() const { return values; }
};

[[maybe_unused]] inline void launch_with_dead_pointers(CUfunction kernel,
                                                       const std::vector<Tensor>& tensors) {
  std::vector<void*> arguments;
  for (const Tensor& tensor : tensors) {
    float* data = tensor.data();
    arguments.push_back(&data);
  }
  cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments.data(), nullptr);
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
[[maybe_unused]] inline void launch_in_steps(CUfunction function, int blocks, CUdeviceptr out) {
  cuFuncSetBlockShape(function, 256, 1, 1);
  cuParamSetv(function, 0, &out, sizeof out);
  cuParamSetSize(function, sizeof out);
  cuLaunchGrid(function, blocks, 1);
}

}  // namespace
