#include "common/sim/device/handle_table.hpp"

#include <fmt/format.h>

#include <atomic>

namespace hostside::sim {

std::uintptr_t next_handle_value() {
  static std::atomic<std::uintptr_t> last{0x4853'0000'0000};
  return last += 16;
}

void used_after_destruction(int code, const std::string& noun, const Origin& destroyed) {
  misuse(code, {.rule = Rule::destroyed_handle,
                .text = fmt::format("used {} {} that no longer exists", noun[0] == 'e' ? "an" : "a",
                                    noun),
                .why = "A handle is invalid after its object is destroyed. Destroying a context "
                       "destroys everything in it. A real driver may crash, or use a new object "
                       "that has the same handle.",
                .related = {here(destroyed.note(fmt::format("{} destroyed it", destroyed.call)))}});
}

}  // namespace hostside::sim
