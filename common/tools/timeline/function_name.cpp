#include "common/tools/timeline/function_name.hpp"

#include <cpptrace/cpptrace.hpp>

namespace hostside::cli {

std::string function_name(const fs::path& module, std::uint64_t address) {
  const cpptrace::stacktrace lines = cpptrace::object_trace{{{address, address, module}}}.resolve();
  // Calls that were inlined come first.
  return lines.empty() ? "" : cpptrace::prune_symbol(lines.frames.back().symbol);
}

}  // namespace hostside::cli
