#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <variant>
#include <vector>

#include "common/grading/grading.hpp"
#include "tests/lessons/06_kernel_launch/launch_checks.hpp"
#include "tests/lessons/06_kernel_launch/packed_arguments/adapter.hpp"

namespace hostside::grading::packed_arguments_grader {
namespace {

using exercises::packed_arguments::Argument;
using exercises::packed_arguments::Calls;

/// echo(char a, double b, int* out, int4 c, short d) stores a, (int)b, c.x, c.w and d in `out`.
constexpr const char* echo_ptx = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .entry echo(.param .u8 a, .param .f64 b, .param .u64 out, .param .align 16 .b8 c[16],
                     .param .u16 d) {
  .reg .b32 %r<6>;
  .reg .f64 %fd<2>;
  .reg .b64 %rd<3>;
  ld.param.u64 %rd1, [out];
  cvta.to.global.u64 %rd2, %rd1;
  ld.param.s8 %r1, [a];
  ld.param.f64 %fd1, [b];
  cvt.rzi.s32.f64 %r2, %fd1;
  ld.param.u32 %r3, [c];
  ld.param.u32 %r4, [c+12];
  ld.param.s16 %r5, [d];
  st.global.u32 [%rd2], %r1;
  st.global.u32 [%rd2+4], %r2;
  st.global.u32 [%rd2+8], %r3;
  st.global.u32 [%rd2+12], %r4;
  st.global.u32 [%rd2+16], %r5;
  ret;
}
)";

struct Parameter {
  const char* type;
  std::size_t offset;  ///< By the device's rules, written out so as not to depend on the host's.
  Argument value;
};

using Signature = std::vector<Parameter>;

std::vector<Signature> signatures() {
  const auto number = [] { return random_between(0x1111, 0x7777); };
  const auto real = [] { return random_between(1.0f, 9.0f); };
  const auto letter = [] { return random_between('a', 'z'); };
  const auto pointer = [] { return CUdeviceptr{random_bits() | 1}; };
  return {{{"char", 0, letter()}, {"double", 8, random_between(1.0, 9.0)}},
          {{"pointer", 0, pointer()}, {"int", 8, number()}},
          {{"char", 0, letter()},
           {"short", 2, static_cast<short>(number())},
           {"int", 4, number()},
           {"float3", 8, float3{real(), real(), real()}},
           {"pointer", 24, pointer()}},
          {{"int", 0, number()},
           {"int4", 16, int4{number(), number(), number(), number()}},
           {"short", 32, static_cast<short>(number())}},
          {{"char", 0, letter()},
           {"char3", 1, char3{'x', 'y', 'z'}},
           {"float3", 4, float3{real(), real(), real()}},
           {"int", 16, number()},
           {"float2", 24, float2{real(), real()}},
           {"char", 32, letter()},
           {"double3", 40, double3{real(), real(), real()}}}};
}

std::string describe(const Signature& signature) {
  std::string types;
  for (const Parameter& parameter : signature) {
    types += (types.empty() ? "(" : ", ") + std::string(parameter.type);
  }
  return types + ")";
}

std::vector<std::byte> pack(const Calls& calls, const Signature& signature) {
  std::vector<Argument> arguments;
  for (const Parameter& parameter : signature) arguments.push_back(parameter.value);
  return calls.pack(arguments);
}

std::size_t end_of(const Parameter& parameter) {
  return parameter.offset + std::visit([](auto value) { return sizeof value; }, parameter.value);
}

bool holds(const std::vector<std::byte>& bytes, const Parameter& parameter) {
  const auto same = [&](auto value) {
    const auto* const start = reinterpret_cast<const std::byte*>(&value);
    return std::memcmp(&bytes[parameter.offset], start, sizeof value) == 0;
  };
  return end_of(parameter) <= bytes.size() && std::visit(same, parameter.value);
}

CUfunction load_echo() {
  CUfunction echo = nullptr;
  must(cuModuleGetFunction(&echo, load_ptx(echo_ptx), "echo"));
  return echo;
}

std::vector<int> run_echo(const Calls& calls, CUfunction echo, const std::vector<int>& values,
                          int times = 1) {
  const DeviceArray<int> out{std::vector<int>(values.size())};
  const std::vector<Argument> arguments{static_cast<char>(values[0]), values[1] + 0.5,
                                        out.address(), int4{values[2], 0, 0, values[3]},
                                        static_cast<short>(values[4])};
  const auto error = thrown_by([&] { calls.launch(arguments, echo, times); });
  if (error) {
    const bool too_long = error->code() == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    reject({.rule = too_long ? "wrong-buffer-size" : "launch-refused",
            .message = fmt::format("launching (char, double, pointer, int4, short){} threw {}",
                                   times > 1 ? " twice" : "", name_of(*error)),
            .why = "The last argument of the launch call describes the buffer, and the pointer "
                   "array must be "
                   "null. The buffer must end where the kernel's last parameter ends.",
            .at = "PackedArguments"});
  }
  return out.download();
}

}  // namespace

GRADE(packed_arguments, "puts each argument at the right offset", "the-packed-buffer") {
  for (const Signature& signature : signatures()) {
    const auto actual = pack(answer(), signature);
    const auto expected = pack(reference(), signature);
    for (const Parameter& parameter : signature) {
      REQUIRE(holds(expected, parameter));
      expect(holds(actual, parameter),
             {.rule = "argument-misplaced",
              .message = fmt::format("for {}, the {} is not at byte {}", describe(signature),
                                     parameter.type, parameter.offset),
              .why = "Each argument starts at the next multiple of its type's alignment. "
                     "The alignment of a type is not always its size.",
              .at = "PackedArguments"});
    }
  }
}

GRADE(packed_arguments, "adds no padding after the last argument", "the-packed-buffer") {
  for (const Signature& signature : signatures()) {
    const std::size_t size = pack(answer(), signature).size();
    expect(size == end_of(signature.back()),
           {.rule = "wrong-buffer-size",
            .message = fmt::format("for {}, the buffer has {} bytes, not {}", describe(signature),
                                   size, end_of(signature.back())),
            .why = "Unlike a struct, a parameter list has no padding at its end.",
            .at = "PackedArguments"});
  }
}

GRADE(packed_arguments, "holds a long list of arguments", "the-packed-buffer") {
  const std::vector<Argument> arguments(250, int4{1, 2, 3, 4});
  expect(answer().pack(arguments) == reference().pack(arguments),
         {.rule = "argument-misplaced",
          .message = "250 arguments of type int4 did not give the expected 4,000 bytes",
          .at = "PackedArguments"});
}

GRADE(packed_arguments, "the kernel receives the buffer", "the-packed-buffer") {
  use_primary_context();
  const CUfunction echo = load_echo();
  const auto values = random_values(5, 1, 127);
  run_echo(answer(), echo, values);
  const auto actual = run_echo(answer(), echo, values, 2);
  expect_like_reference(
      actual, run_echo(reference(), echo, values), values,
      {.rule = "wrong-result",
       .message = "the kernel received other values than the arguments that were added",
       .at = "PackedArguments"});
}

GRADE(packed_arguments, "reports a refused launch", "the-packed-buffer", "[sim]") {
  use_primary_context();
  const CUfunction echo = load_echo();
  const std::vector<Argument> arguments{'a', 1.0, DeviceArray<int>(5).address(), int4{}, short{1}};
  expect_refused_launch_reported([&] { answer().launch(arguments, echo, 1); }, "PackedArguments");
}

GRADE(packed_arguments, "queues one thread in the default stream", "the-packed-buffer", "[sim]") {
  use_primary_context();
  const CUfunction echo = load_echo();
  const std::vector<Argument> arguments{'a', 1.0, DeviceArray<int>(5).address(), int4{}, short{1}};
  expect_in_default_stream([&] { answer().launch(arguments, echo, 1); }, "PackedArguments");
  std::uint64_t threads = 0;
  for (const sim::Operation& launch : answer_operations(sim::Operation::Kind::kernel)) {
    threads += count_of(launch.grid) * count_of(launch.block);
  }
  expect(threads == 1, {.rule = "wrong-launch-size",
                        .message = fmt::format("launched {} threads, not one", threads),
                        .why = "Every thread runs the whole kernel.",
                        .at = last_launch("PackedArguments")});
}

}  // namespace hostside::grading::packed_arguments_grader
