#include "common/tools/run/build_advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "common/support/error.hpp"
#include "common/support/text.hpp"

namespace hostside::cli {
namespace {

/// In lower case, each is also how that library's headers and functions begin.
constexpr std::array vendor_libraries{"cuBLAS", "cuFFT",    "cuRAND", "cuSPARSE", "cuSOLVER",
                                      "cuDNN",  "cuTENSOR", "cuFile", "NCCL",     "NPP",
                                      "nvJPEG", "NVML",     "CUPTI",  "nvJitLink"};

constexpr const char* no_graphics =
    "Graphics APIs are out of scope. Build it with nvcc, and run it on a real GPU.";

/// What to say of other headers that are missing, by how their names begin.
constexpr std::pair<std::string_view, const char*> other_headers[] = {
    {"GL", no_graphics},
    {"EGL", no_graphics},
    {"nvToolsExt", "NVTX's headers are now in a folder: write <nvtx3/nvToolsExt.h>."},
    {"nvtx3/nvToolsExtMem", "NVTX's memory calls need CUDA 13."},
    {"helper_", "If it is from NVIDIA's samples, name their Common folder with -I."}};

/// The header, the library or the function that this line of output says is missing, or "".
std::string missing_name(const std::string& line) {
  const auto between = [&](std::string_view opening, std::string_view closing) -> std::string {
    const std::size_t start = line.find(opening);
    const std::size_t end = line.find(closing, start);
    if (end == std::string::npos) return {};
    return line.substr(start + opening.size(), end - start - opening.size());
  };
  std::string header = between("fatal error: ", ": No such file");
  if (!header.empty()) return header;
  std::string library = between("cannot find -l", ": ");
  if (!library.empty()) return library;
  // These libraries have C names. One with a parameter list is the user's own.
  const std::string function = between("undefined reference to `", "'");
  return contains(function, "(") ? "" : function;
}

using Replacement = std::pair<std::string_view, std::string_view>;

constexpr Replacement removed_calls[] = {{"cudaThreadSynchronize", "cudaDeviceSynchronize"},
                                         {"cudaThreadExit", "cudaDeviceReset"},
                                         {"cudaThreadSetLimit", "cudaDeviceSetLimit"},
                                         {"cudaThreadGetLimit", "cudaDeviceGetLimit"},
                                         {"cudaThreadSetCacheConfig", "cudaDeviceSetCacheConfig"},
                                         {"cudaThreadGetCacheConfig", "cudaDeviceGetCacheConfig"}};

constexpr Replacement removed_properties[] = {
    {"clockRate", "cudaDevAttrClockRate"},
    {"memoryClockRate", "cudaDevAttrMemoryClockRate"},
    {"computeMode", "cudaDevAttrComputeMode"},
    {"deviceOverlap", "cudaDevAttrAsyncEngineCount"},
    {"kernelExecTimeoutEnabled", "cudaDevAttrKernelExecTimeout"}};

/// By the type that the compiler misses in the call.
constexpr Replacement new_parameters[] = {
    {"memlocation",
     "In CUDA 13, cudaMemPrefetchAsync and cudaMemAdvise take a location, not a device number. "
     "Write cudaMemPrefetchAsync(pointer, bytes, {cudaMemLocationTypeDevice, device}, 0, stream)."},
    {"graphedgedata",
     "In CUDA 13, the calls about a graph's edges also take edge data. Pass nullptr before the "
     "count."}};

constexpr std::string_view removed_shuffles[] = {"__shfl", "__shfl_up", "__shfl_down",
                                                 "__shfl_xor"};

}  // namespace

void reject_vendor_libraries(const std::string& build_output) {
  for (const std::string& line : split_lines(build_output)) {
    if (contains(line, "kernel launch from __device__ or __global__ functions requires")) {
      throw SetupError(fmt::format(
          "{}\n"
          "This program launches a kernel from a kernel, and dynamic parallelism is out of scope.\n"
          "Your code may be correct: build it with nvcc -rdc=true, and run it on a real GPU.",
          printable(line)));
    }
    if (contains(line, "Unresolved extern function")) {
      throw SetupError(fmt::format(
          "{}\n"
          "That device function has no body in this file, and separate compilation (-rdc=true) is\n"
          "out of scope. Define the function in a header, and include that.",
          printable(line)));
    }
    const std::string name = missing_name(line);
    if (name.starts_with("omp_") && !contains(name, ".h")) {
      throw SetupError(fmt::format(
          "This program calls {}, and OpenMP is out of scope. Threads from std::thread work.",
          printable(name)));
    }
    for (const auto& [beginning, advice] : other_headers) {
      if (!name.starts_with(beginning) || !contains(name, ".h")) continue;
      throw SetupError(fmt::format("This program includes {}, which is not installed.\n{}",
                                   printable(name), advice));
    }
    for (const char* library : vendor_libraries) {
      if (!lowercase(name).starts_with(lowercase(library))) continue;
      throw SetupError(fmt::format(
          "This program uses {} ({}), and vendor libraries are out of scope.\n"
          "Of NVIDIA's libraries, only the CUDA runtime, the driver API and NVRTC are linked.\n"
          "Your code may be correct: build it with nvcc, and run it on a real GPU.",
          library, printable(name)));
    }
  }
}

std::string advice_for_old_code(const std::string& build_output, const std::string& source) {
  const Strings lines = split_lines(build_output);
  const auto has_error = [&](std::string_view complaint, std::string_view name) {
    return std::ranges::any_of(lines, [&](const std::string& line) {
      const std::size_t message = line.find("error: ");
      return line.find(complaint, message) != std::string::npos &&
             line.find(name, message) != std::string::npos;
    });
  };
  std::string advice;
  for (const auto& [call, instead] : removed_calls) {
    if (!has_error("is undefined", call) && !has_error("was not declared", call)) continue;
    advice += fmt::format("\nCUDA 13 removed {}. Call {}.", call, instead);
  }
  for (const auto& [member, attribute] : removed_properties) {
    if (!has_error("cudaDeviceProp", member)) continue;
    advice +=
        fmt::format("\nCUDA 13 removed cudaDeviceProp's {}. Ask cudaDeviceGetAttribute for {}.",
                    member, attribute);
  }
  if (has_error("is not a template", "texture")) {
    advice += "\nCUDA 12 removed texture references, and textures are out of scope.";
  }
  for (const Replacement& change : new_parameters) {
    const bool is_missed = std::ranges::any_of(lines, [&](const std::string& line) {
      return lowercase(line).find(change.first, line.find("error: ")) != std::string::npos &&
             (contains(line, "convert") || contains(line, "conversion") ||
              contains(line, "incompatible"));
    });
    if (is_missed) advice += fmt::format("\n{}", change.second);
  }
  // nvcc names the function only in the line of source that it quotes.
  if (has_error("too few arguments", "") && contains(build_output, "cuCtxCreate_v4(")) {
    advice +=
        "\nIn CUDA 13, cuCtxCreate takes four arguments. Write cuCtxCreate(&context, nullptr, "
        "flags, device).";
  }
  const bool is_old_code = !advice.empty();
  for (const std::string_view shuffle : removed_shuffles) {
    // After an error in host code, nvcc does not go on to the kernels.
    if (!has_error("is undefined", fmt::format("\"{}\"", shuffle)) &&
        !(is_old_code && contains(source, fmt::format("{}(", shuffle))))
      continue;
    advice += fmt::format(
        "\nCurrent GPUs have no {0}. Call {0}_sync, with a mask of lanes as the first argument.",
        shuffle);
  }
  return advice;
}

}  // namespace hostside::cli
