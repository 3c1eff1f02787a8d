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

namespace {

constexpr int found_old_card = 3;

const Outcome& gpu_probe(const Recipe& recipe) {
  static const Outcome outcome =
      run_program({.arguments = {this_program(), std::string(probe_gpu_argument)},
                   .environment = backend_environment(recipe, Backend::gpu)},
                  {.seconds = 30});
  return outcome;
}

}  // namespace

bool can_grade_on_gpu(const Recipe& recipe) { return gpu_probe(recipe).succeeded(); }

bool has_gpu(const Recipe& recipe) {
  return can_grade_on_gpu(recipe) || gpu_probe(recipe).ending.exit_status == found_old_card;
}

void require_gpu(const Recipe& recipe) {
  if (has_gpu(recipe)) return;
  throw SetupError(
      "--backend gpu needs an NVIDIA GPU and its driver, and found none. Remove that option to use "
      "the simulator.");
}

void require_gpu_for_grading(const Recipe& recipe) {
  require_gpu(recipe);
  if (can_grade_on_gpu(recipe)) return;
  throw SetupError(
      "A GPU here is older than compute capability 7.5, so it cannot run the exercises. Leave out "
      "--backend gpu to use the simulator, or choose a newer GPU with CUDA_VISIBLE_DEVICES.");
}

int probe_gpu() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (driver == nullptr) return 1;
  const auto init = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
  const auto count_devices = reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDeviceGetCount"));
  const auto get_capability =
      reinterpret_cast<int (*)(int*, int*, int)>(dlsym(driver, "cuDeviceComputeCapability"));
  if (init == nullptr || count_devices == nullptr || get_capability == nullptr) return 1;
  int devices = 0;
  if (init(0) != 0 || count_devices(&devices) != 0 || devices == 0) return 1;
  for (int device = 0; device < devices; ++device) {
    int major = 0;
    int minor = 0;
    if (get_capability(&major, &minor, device) != 0) return 1;
    if (major * 10 + minor < 75) return found_old_card;
  }
  return 0;
}

}  // namespace hostside::cli
