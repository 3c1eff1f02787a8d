#include "common/cli/compile/compile_advice.hpp"

#include <algorithm>

#include "common/support/text.hpp"

namespace hostside::cli {

std::string advice_for_compile_error(const std::string& message) {
  const auto says = [&](std::initializer_list<const char*> phrases) {
    return std::ranges::any_of(phrases, [&](const char* one) { return contains(message, one); });
  };
  if (says({"detail::throw_on_error\"", "detail::warn_on_error\""})) {
    return "A launch returns no result to check. Write it as its own statement, and then check "
           "cudaGetLastError().";
  }
  if (says({"'succeeded(", "detail::succeeded\""})) {
    return "HOSTSIDE_CHECK and HOSTSIDE_WARN take only a CUresult or a cudaError_t. Check any "
           "other result yourself. For example, compare an NVRTC result with NVRTC_SUCCESS.";
  }
  if (says({"__host__ function(", "is undefined in device code"})) {
    return "A kernel can use only functions and variables that are marked __device__. Most of the "
           "standard library is for the host: use CUDA's own, such as min, max and sqrtf.";
  }
  if (says({"call must be configured"})) {
    return "A kernel is launched, not called. Write name<<<blocks, threads>>>(arguments).";
  }
  if (says({"is not a member of 'std", "is not a member of 'hostside", "in namespace 'std",
            "in namespace 'hostside", "namespace \"std\" has no", "namespace \"hostside\" has no",
            "'hostside' has not been", "'HOSTSIDE_CHECK' was not",
            "\"HOSTSIDE_CHECK\" is undef"})) {
    return "Check the spelling, and #include the header that declares this name. "
           "docs/library.md lists the course's headers.";
  }
  if (says({"No such file or directory"})) {
    return "Check the header's name. The course's headers begin with common/cuda/ and end in .hpp.";
  }
  return {};
}

}  // namespace hostside::cli
