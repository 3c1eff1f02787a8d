#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "common/grading/context_checks.hpp"
#include "common/grading/destructor_checks.hpp"
#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/06_kernel_launch/launch_checks.hpp"
#include "tests/lessons/06_kernel_launch/load_module/adapter.hpp"

namespace hostside::grading::load_module_grader {
namespace {

using Calls = exercises::load_module::Calls;

/// Two kernels: `first` stores `value`, and `second` the number after it.
std::string ptx_storing(int value) {
  constexpr std::string_view kernel = R"(
.visible .entry {}(.param .u64 out) {{
  .reg .b32 %r<2>;
  .reg .b64 %rd<3>;
  ld.param.u64 %rd1, [out];
  cvta.to.global.u64 %rd2, %rd1;
  mov.u32 %r1, {};
  st.global.u32 [%rd2], %r1;
  ret;
}}
)";
  return ".version 7.0\n.target sm_75\n.address_size 64\n" + fmt::format(kernel, "first", value) +
         fmt::format(kernel, "second", value + 1);
}

std::vector<int> run_both(const Calls& calls, void* module) {
  const DeviceArray<int> out(std::vector{0, 0});
  int* slot = out.data();
  for (const char* name : {"first", "second"}) {
    const CUfunction kernel = calls.function(module, name);
    void* arguments[] = {&slot};
    const CUresult status =
        cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
    expect(status == CUDA_SUCCESS,
           {.rule = "kernel-not-usable",
            .message =
                fmt::format("launching the {} from function(\"{}\") gave {}",
                            kernel == nullptr ? "null handle" : "handle", name, name_of(status)),
            .why = "A function handle comes from a loaded module. It is valid until that module is "
                   "unloaded.",
            .at = "Module"});
    ++slot;
  }
  return out.download();
}

/// A copy that cannot be written. The byte after it cannot even be read.
std::string_view at_end_of_mapping(const std::string& text) {
  const auto page = static_cast<std::size_t>(getpagesize());
  const std::size_t size = (text.size() + page - 1) / page * page;
  void* const mapping = mmap(nullptr, size + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(mprotect(mapping, size, PROT_READ | PROT_WRITE) == 0);
  char* const start = static_cast<char*>(mapping) + size - text.size();
  std::ranges::copy(text, start);
  REQUIRE(mprotect(mapping, size, PROT_READ) == 0);
  return {start, text.size()};
}

Mistake wrong_kernel() {
  return {
      .rule = "wrong-result",
      .message = "the two kernels did not store what their PTX says",
      .why = "Each object must have its own module. Each name must give the kernel with that name.",
      .at = "Module"};
}

}  // namespace

GRADE(load_module, "returns kernels that can be launched", "modules") {
  on_each_device([&] {
    const int value = random_between(1000, 9999);
    void* const module = answer().load(ptx_storing(value));
    void* const other = answer().load(ptx_storing(7));
    const auto actual = run_both(answer(), module);
    expect_like_reference(actual, run_both(reference(), reference().load(ptx_storing(value))),
                          {value, value + 1}, wrong_kernel());
    expect_values(run_both(answer(), other), {7, 8}, wrong_kernel());
  });
}

GRADE(load_module, "loads text that is followed by other bytes", "modules") {
  use_primary_context();
  const int value = random_between(1000, 9999);
  const std::string ptx = ptx_storing(value);
  const std::string archive = ptx + "the next file starts here";
  void* module = nullptr;
  expect_no_error([&] { module = answer().load(std::string_view(archive).substr(0, ptx.size())); },
                  {.rule = "ptx-not-terminated",
                   .message = "valid PTX was refused when more text followed the string_view",
                   .why = "The driver is given a pointer and no length. It reads until it "
                          "finds a zero byte.",
                   .at = "Module"});
  expect_values(run_both(answer(), module), {value, value + 1}, wrong_kernel());
}

GRADE(load_module, "loads a long text that ends where readable memory ends", "modules") {
  use_primary_context();
  const std::string ptx = ptx_storing(5);
  void* module = nullptr;
  const std::string_view text = at_end_of_mapping(std::string(100'000, '\n') + ptx);
  expect_no_error(error_of([&] { module = answer().load(text); }), "Module");
  expect_values(run_both(answer(), module), {5, 6}, wrong_kernel());
}

GRADE(load_module, "loads into the current context", "modules") {
  use_primary_context();
  answer().load(ptx_storing(1));
  must(cuCtxPushCurrent(create_context()));
  const auto before = context_stack();
  void* const module = answer().load(ptx_storing(1));
  expect_context_stack(before, "Module");
  expect_values(run_both(answer(), module), {1, 2}, wrong_kernel());
  answer().destroy(module);
  expect_context_stack(before, "Module");
}

GRADE(load_module, "throws for text that is not valid PTX", "modules") {
  use_primary_context();
  expect_error([] { answer().load(ptx_storing(1) + "not PTX"); }, "when the text was not valid PTX",
               "Module");
}

GRADE(load_module, "throws for a missing kernel", "modules") {
  use_primary_context();
  void* const module = answer().load(ptx_storing(1));
  expect_error([&] { answer().function(module, "third"); }, "when there was no such kernel",
               "Module");
  expect_values(run_both(answer(), module), {1, 2}, wrong_kernel());
}

GRADE(load_module, "unloads the module in its destructor", "modules", "[sim]") {
  use_primary_context();
  void* const module = answer().load(ptx_storing(1));
  run_both(answer(), module);
  void* const other = answer().load(ptx_storing(1));
  answer().destroy(module);
  expect_values(run_both(answer(), other), {1, 2}, wrong_kernel());
  answer().destroy(other);
  expect_no_leaks();
}

GRADE(load_module, "does not throw from its destructor", "modules", "[sim]") {
  use_primary_context();
  void* const module = answer().load(ptx_storing(1));
  expect_destructor_survives({"cuModuleUnload", "cuLibraryUnload", "cuCtxSynchronize"},
                             [&] { answer().destroy(module); });
}

}  // namespace hostside::grading::load_module_grader
