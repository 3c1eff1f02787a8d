// Uses the driver API and a private context for each device. It reads all devices' facts first,
// counts wrong words in a second kernel, and prints the whole report at the end.

#include <cuda.h>
#include <cuda_runtime.h>

#include <cstddef>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#define TRY(call)                                      \
  do {                                                 \
    const CUresult try_status = (call);                \
    if (try_status != CUDA_SUCCESS) return try_status; \
  } while (false)

std::string name_of(CUresult status) {
  const char* name = nullptr;
  return cuGetErrorName(status, &name) == CUDA_SUCCESS ? name : "unknown";
}

__global__ void fill(unsigned* words, unsigned count) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    words[i] = ~i;
  }
}

__global__ void compare(const unsigned* words, unsigned count, unsigned* wrong) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    if (words[i] != ~i) atomicAdd(wrong, 1U);
  }
}

struct Device {
  int ordinal = 0;
  CUdevice handle = 0;
  CUresult status = CUDA_SUCCESS;
  std::string facts;
};

CUresult read_facts(Device& device) {
  char name[256];
  int major = 0;
  int minor = 0;
  int units = 0;
  std::size_t bytes = 0;
  TRY(cuDeviceGet(&device.handle, device.ordinal));
  TRY(cuDeviceGetName(name, sizeof name, device.handle));
  TRY(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device.handle));
  TRY(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device.handle));
  TRY(cuDeviceGetAttribute(&units, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device.handle));
  TRY(cuDeviceTotalMem(&bytes, device.handle));
  std::ostringstream text;
  text << name << "\n  compute capability: " << major << '.' << minor
       << "\n  multiprocessors: " << units << "\n  memory: " << bytes / 1048576 << " MiB\n";
  device.facts = text.str();
  return CUDA_SUCCESS;
}

// Destroying the context frees the memory. The codes of a launch are the same in both APIs.
CUresult test_in_context(unsigned count, unsigned& wrong, bool& faulted) {
  CUdeviceptr counter = 0;
  CUdeviceptr array = 0;
  TRY(cuMemAlloc(&counter, sizeof wrong));
  TRY(cuMemAlloc(&array, count * sizeof(unsigned)));
  auto* const words = reinterpret_cast<unsigned*>(array);
  TRY(cuMemsetD32(counter, 0, 1));
  fill<<<4, 128>>>(words, count);
  TRY(static_cast<CUresult>(cudaGetLastError()));
  compare<<<4, 128>>>(words, count, reinterpret_cast<unsigned*>(counter));
  const auto launched = static_cast<CUresult>(cudaGetLastError());
  const CUresult waited = cuCtxSynchronize();
  faulted = waited != CUDA_SUCCESS;
  TRY(waited);
  TRY(launched);
  return cuMemcpyDtoH(&wrong, counter, sizeof wrong);
}

CUresult test(CUdevice device, unsigned count, unsigned& wrong, bool& faulted) {
  CUcontext context = nullptr;
#if CUDA_VERSION >= 13000
  TRY(cuCtxCreate(&context, nullptr, 0, device));
#else
  TRY(cuCtxCreate(&context, 0, device));
#endif
  const CUresult status = test_in_context(count, wrong, faulted);
  cuCtxDestroy(context);
  return status;
}

int report(std::ostream& out, int chosen, unsigned words) {
  const auto problem = [&](const std::string& text) {
    out << "problem: " << text << '\n';
    return 3;
  };
  int version = 0;
  int count = 0;
  CUresult started = cuInit(0);
  if (started == CUDA_SUCCESS) started = cuDeviceGetCount(&count);
  out << "toolkit: " << CUDA_VERSION / 1000 << '.' << CUDA_VERSION % 1000 / 10 << '\n';
  if (cuDriverGetVersion(&version) != CUDA_SUCCESS || version == 0) return problem("no driver");
  out << "driver: " << version / 1000 << '.' << version % 1000 / 10 << '\n';
  if (version / 1000 < CUDA_VERSION / 1000) return problem("driver too old");
  if (started == CUDA_ERROR_NO_DEVICE) return problem("no device");
  if (started != CUDA_SUCCESS) return problem(name_of(started));
  out << "devices: " << count << '\n';
  if (chosen >= count) return problem("no device " + std::to_string(chosen));

  std::vector<Device> devices;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    if (chosen >= 0 && ordinal != chosen) continue;
    Device& device = devices.emplace_back();
    device.ordinal = ordinal;
    device.status = read_facts(device);
  }
  std::size_t working = 0;
  bool faulted = false;
  for (const Device& device : devices) {
    out << "device " << device.ordinal << ": ";
    if (faulted) {
      out << "skipped after a fault\n";
    } else if (device.status != CUDA_SUCCESS) {
      out << "failed: " << name_of(device.status) << '\n';
    } else {
      unsigned wrong = 0;
      const CUresult status = test(device.handle, words, wrong, faulted);
      out << device.facts << "  self-test: ";
      if (status != CUDA_SUCCESS) {
        out << "failed: " << name_of(status) << '\n';
      } else if (wrong > 0) {
        out << wrong << " of " << words << " words are wrong\n";
      } else {
        out << "passed\n";
        ++working;
      }
    }
  }
  out << "working: " << working << " of " << devices.size() << '\n';
  return working == devices.size() ? 0 : 1;
}

int main(int argc, char** argv) {
  std::map<std::string, int> options{{"--device", -1}, {"--words", 100000}};
  bool valid = argc % 2 == 1;
  for (int i = 1; valid && i < argc; i += 2) {
    const std::string value = argv[i + 1];
    valid = options.contains(argv[i]) && !value.empty() && value.size() < 10 &&
            value.find_first_not_of("0123456789") == std::string::npos;
    if (valid) options[argv[i]] = std::stoi(value);
  }
  const int words = options["--words"];
  if (!valid || options["--device"] > 999 || words < 1 || words > 100000000) {
    std::cerr << "bad arguments\n";
    return 2;
  }
  std::ostringstream text;
  const int status = report(text, options["--device"], words);
  std::cout << text.str();
  return status;
}
