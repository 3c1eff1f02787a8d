#include "common/grading/modules.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <string>

#include "common/grading/code_range.hpp"
#include "common/grading/report.hpp"
#include "common/grading/settings.hpp"

namespace hostside::grading {
namespace {

CodeRange answer_code;
CodeRange nvrtc_code;
const void* answer_table = nullptr;
const void* reference_table = nullptr;
std::atomic<bool> answer_used{false};

const void* load_calls_table(const std::string& path) {
  void* const module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = module == nullptr ? nullptr : dlsym(module, "hostside_answer");
  if (entry == nullptr) give_up(std::string("could not load a module: ") + dlerror());
  return reinterpret_cast<const void* (*)()>(entry)();
}

/// Empty if the loaded module at `path` does not use NVRTC.
CodeRange nvrtc_code_of(const std::string& path) {
  void* const module = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD);
  const void* const function = dlsym(module, "nvrtcCompileProgram");
  dlclose(module);
  Dl_info library{};
  if (function == nullptr || dladdr(function, &library) == 0) return {};
  return code_range_of(library.dli_fname);
}

std::string answer_path;
std::atomic<bool> answer_loading{false};

}  // namespace

void load_modules() {
  reference_table = load_calls_table(setting("HOSTSIDE_REFERENCE"));
  answer_table = load_answer(setting("HOSTSIDE_ANSWER"));
}

const void* load_answer(const std::string& path) {
  answer_path = path;
  answer_loading = true;
  const void* const exported = load_calls_table(answer_path);
  answer_code = code_range_of(answer_path);
  nvrtc_code = nvrtc_code_of(answer_path);
  answer_loading = false;
  return exported;
}

bool answer_is_loaded() { return !answer_path.empty(); }

void set_answer_code(const CodeRange& code) { answer_code = code; }

const void* answer_calls_table() {
  note_answer_used();
  return answer_table;
}

const void* reference_calls_table() { return reference_table; }

bool answer_was_used() { return answer_used; }

void note_answer_used() { answer_used = true; }

std::optional<std::uintptr_t> offset_in_answer(std::uintptr_t address) {
  // The answer's global constructors run, and may crash, before dlopen has told us where it is.
  const CodeRange code = answer_loading ? code_range_of(answer_path) : answer_code;
  return code.offset_of(address);
}

bool is_from_answer(const sim::CallStack& stack) {
  return std::ranges::any_of(
      stack, [](std::uintptr_t address) { return offset_in_answer(address).has_value(); });
}

bool is_from_nvrtc(const sim::CallStack& stack) {
  return std::ranges::any_of(
      stack, [](std::uintptr_t address) { return nvrtc_code.offset_of(address).has_value(); });
}

}  // namespace hostside::grading
