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

void* UntypedHandleTable::add_object(std::shared_ptr<void> object) {
  auto* const handle = reinterpret_cast<void*>(next_handle_value());
  live_[handle] = std::move(object);
  return handle;
}

std::shared_ptr<void> UntypedHandleTable::find_object(const void* handle) const {
  const auto entry = live_.find(handle);
  return entry == live_.end() ? nullptr : entry->second;
}

std::shared_ptr<void> UntypedHandleTable::get_object(const void* handle) const {
  if (auto object = find_object(handle)) return object;
  if (const auto entry = destroyed_.find(handle); entry != destroyed_.end()) {
    used_after_destruction(error_, noun_, entry->second);
  }
  fail(error_, std::string("the ") + noun_ + (handle ? " is not a valid handle" : " is null"));
}

void UntypedHandleTable::remove_object(const void* handle) {
  live_.erase(handle);
  destroyed_[handle] = this_thread().origin;
}

}  // namespace hostside::sim
