// Uses only the driver API, in a context of its own. All formulas are in one NVRTC program, with
// the image's size as constants. The image is in floats, and the launch has a 2D grid and a packed
// buffer.

#include <cuda.h>
#include <nvrtc.h>

#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace {

CUcontext context = nullptr;

// Destroying the context releases everything in it.
[[noreturn]] void fail(const std::string& message) {
  std::fprintf(stderr, "%s\n", message.c_str());
  if (context != nullptr) cuCtxDestroy(context);
  std::exit(2);
}

void need(CUresult status) {
  if (status != CUDA_SUCCESS) fail("CUDA error " + std::to_string(status));
}

int format = 0;
int width = 0;
int height = 0;
int white = 0;
int channels = 0;
std::vector<float> samples;

int next_number(std::FILE* file, int lowest, int highest) {
  int letter = std::fgetc(file);
  for (bool in_comment = false; letter != EOF; letter = std::fgetc(file)) {
    in_comment = letter == '#' || (in_comment && letter != '\n');
    if (!in_comment && !std::isspace(letter)) break;
  }
  if (!std::isdigit(letter)) fail("a number is missing");
  int number = 0;
  for (; std::isdigit(letter) && number <= highest; letter = std::fgetc(file)) {
    number = number * 10 + letter - '0';
  }
  if (letter == '#') std::ungetc(letter, file);
  if (number < lowest || number > highest) fail("a number is out of range");
  return number;
}

void read_picture(const char* path) {
  std::FILE* file = std::fopen(path, "rb");
  if (file == nullptr || std::fgetc(file) != 'P') fail("not an image");
  format = std::fgetc(file) - '0';
  if (format != 2 && format != 3 && format != 5 && format != 6) fail("not an image");
  channels = format % 3 == 0 ? 3 : 1;
  width = next_number(file, 1, 16384);
  height = next_number(file, 1, 16384);
  white = next_number(file, 1, 255);
  for (int left = width * height * channels; left > 0; --left) {
    const int sample = format < 5 ? next_number(file, 0, white) : std::fgetc(file);
    if (sample < 0 || sample > white) fail("a bad sample");
    samples.push_back(static_cast<float>(sample));
  }
  std::fclose(file);
}

void write_picture(const std::string& path) {
  std::FILE* file = path == "-" ? stdout : std::fopen(path.c_str(), "wb");
  if (file == nullptr) fail("cannot create " + path);
  std::fprintf(file, "P%d\n%d %d\n%d\n", format, width, height, white);
  int written = 0;
  for (const float sample : samples) {
    const char after = ++written % (width * channels) == 0 ? '\n' : ' ';
    if (format < 5) std::fprintf(file, "%d%c", static_cast<int>(sample), after);
    if (format >= 5) std::fputc(static_cast<int>(sample), file);
  }
  std::fflush(file);
}

std::string source_of(const std::vector<std::string>& formulas) {
  std::string source = R"(
template <int Number>
__global__ void pass(const float* from, float* to) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int width = WIDTH, height = HEIGHT;
  const float white = WHITE;
  if (x >= width || y >= height) return;
  const float* here = from + (y * width + x) * CHANNELS;
  const float r = here[0], g = here[1 % CHANNELS], b = here[2 % CHANNELS];
  for (int c = 0; c < CHANNELS; ++c) {
    const auto at = [&](int dx, int dy) {
      return from[(max(0, y + min(dy, HEIGHT - 1 - y)) * WIDTH + max(0, x + min(dx, WIDTH - 1 - x))) * CHANNELS + c];
    };
    const float v = here[c];
    float result = 0;
)";
  for (std::size_t i = 1; i <= formulas.size(); ++i) {
    const std::string number = std::to_string(i);
    source += "#line 1 \"formula " + number + "\"\n";
    source += "if (Number == " + number + ") result = (";
    source += formulas[i - 1] + ");\n";
  }
  return source + "to[here - from + c] = result > 0 ? floorf(fminf(result, white) + 0.5f) : 0; } }";
}

std::vector<CUfunction> build(const std::vector<std::string>& formulas, CUdevice device) {
  int major = 0;
  int minor = 0;
  need(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  need(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
  const std::vector<std::string> texts{
      "-arch=sm_" + std::to_string(major * 10 + minor), "-DWIDTH=" + std::to_string(width),
      "-DHEIGHT=" + std::to_string(height), "-DWHITE=" + std::to_string(white),
      "-DCHANNELS=" + std::to_string(channels)};
  std::vector<const char*> options;
  options.reserve(std::size(texts));
  for (const std::string& text : texts) options.push_back(text.c_str());

  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, source_of(formulas).c_str(), "all.cu", 0, nullptr, nullptr);
  std::vector<std::string> names;
  for (std::size_t i = 1; i <= formulas.size(); ++i) {
    names.push_back("pass<" + std::to_string(i) + ">");
    nvrtcAddNameExpression(program, names.back().c_str());
  }
  const auto output = [&](auto get_size, auto get_bytes) {
    std::size_t size = 0;
    get_size(program, &size);
    std::string bytes(size, '\0');
    get_bytes(program, bytes.data());
    return bytes;
  };
  if (nvrtcCompileProgram(program, 5, options.data()) != NVRTC_SUCCESS) {
    fail(output(nvrtcGetProgramLogSize, nvrtcGetProgramLog));
  }
  CUmodule module = nullptr;
  if (cuModuleLoadData(&module, output(nvrtcGetPTXSize, nvrtcGetPTX).data()) != CUDA_SUCCESS) {
    need(cuModuleLoadData(&module, output(nvrtcGetCUBINSize, nvrtcGetCUBIN).data()));
  }
  std::vector<CUfunction> kernels;
  for (const std::string& name : names) {
    const char* lowered = nullptr;
    nvrtcGetLoweredName(program, name.c_str(), &lowered);
    need(cuModuleGetFunction(&kernels.emplace_back(), module, lowered));
  }
  nvrtcDestroyProgram(&program);
  return kernels;
}

}  // namespace

int main(int argc, char** argv) {
  int ordinal = 0;
  if (argc > 2 && std::string(argv[1]) == "--device") {
    if (!(std::istringstream(argv[2]) >> ordinal)) fail("a bad device number");
    argc -= 2;
    argv += 2;
  }
  if (argc < 4) fail("too few arguments");
  CUdevice device = 0;
  need(cuInit(0));
  need(cuDeviceGet(&device, ordinal));
#if CUDA_VERSION >= 13000
  need(cuCtxCreate(&context, nullptr, 0, device));
#else
  need(cuCtxCreate(&context, 0, device));
#endif
  read_picture(argv[1]);

  const std::size_t bytes = samples.size() * sizeof(float);
  CUdeviceptr buffers[2] = {};
  need(cuMemAlloc(&buffers[0], 2 * bytes));
  buffers[1] = buffers[0] + bytes;
  need(cuMemcpyHtoD(buffers[0], samples.data(), bytes));
  for (const CUfunction kernel : build({argv + 3, argv + argc}, device)) {
    std::size_t size = sizeof buffers;
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, buffers, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    need(cuLaunchKernel(kernel, (width + 15) / 16, (height + 15) / 16, 1, 16, 16, 1, 0, nullptr,
                        nullptr, extra));
    need(cuCtxSynchronize());
    std::swap(buffers[0], buffers[1]);
  }
  need(cuMemcpyDtoH(samples.data(), buffers[0], bytes));
  cuCtxDestroy(std::exchange(context, nullptr));
  write_picture(argv[2]);
}
