#pragma once

#include <string>

/// What to say when a program does not build, beside the compiler's own message.
namespace hostside::cli {

/// Throws a SetupError that says so if a build failed for want of a library such as cuBLAS: on its
/// header where that is not installed, and on its functions where it is. Likewise for graphics,
/// NVTX, OpenMP, dynamic parallelism and separate compilation.
void reject_vendor_libraries(const std::string& build_output);

/// Books outlive toolkits. For each error about something that CUDA has removed, gives a line that
/// says what to write instead, after a newline. `source` is the file that did not compile.
std::string advice_for_old_code(const std::string& build_output, const std::string& source = "");

}  // namespace hostside::cli
