#include "common/cli/judge/backend.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "common/support/error.hpp"
#include "common/support/watchdog.hpp"

namespace hostside::cli {

std::string_view name_of(Backend backend) { return backend == Backend::gpu ? "gpu" : "sim"; }

Environment backend_environment(const Recipe& recipe, Backend backend) {
  const char* inherited = std::getenv("LD_LIBRARY_PATH");
  Strings folders = split(inherited == nullptr ? "" : inherited, ':');
  std::erase_if(folders, [&](const std::string& folder) {
    std::error_code ignored;
    return folder.empty() || fs::equivalent(folder, recipe.simulator_dir, ignored);
  });

  Environment environment = {{"HOSTSIDE_BACKEND", std::string(name_of(backend))}};
  if (backend != Backend::gpu) {
    folders.insert(folders.begin(), recipe.simulator_dir);
    environment["CUDA_VISIBLE_DEVICES"] = std::nullopt;
    // The simulator sets this when it is loaded, but a program may call NVTX before that.
    environment["NVTX_INJECTION64_PATH"] = "libcuda.so.1";
  }
  environment["LD_LIBRARY_PATH"] = join(folders, ":");
  return environment;
}

bool has_gpu(const Recipe& recipe) {
  static const bool found =
      run_program({.arguments = {this_program(), std::string(probe_gpu_argument)},
                   .environment = backend_environment(recipe, Backend::gpu)},
                  {.seconds = 30})
          .succeeded();
  return found;
}

void require_gpu(const Recipe& recipe) {
  if (has_gpu(recipe)) return;
  throw SetupError(
      "--backend gpu needs an NVIDIA GPU and its driver, and found none. Remove that option to use "
      "the simulator.");
}

int probe_gpu() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (driver == nullptr) return 1;
  const auto init = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
  const auto count_devices = reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDeviceGetCount"));
  if (init == nullptr || count_devices == nullptr) return 1;
  int devices = 0;
  return init(0) == 0 && count_devices(&devices) == 0 && devices > 0 ? 0 : 1;
}

}  // namespace hostside::cli
