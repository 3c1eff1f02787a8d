#pragma once

#include <array>
#include <cstdint>
#include <set>

namespace hostside::sim {

/// Remembers cases, so that a check acts only on the first of each. A case is up to four numbers
/// or addresses. All checks share this one type of set, because each type takes time to compile.
class SeenBefore {
 public:
  /// Returns whether the case is new.
  template <typename... Parts>
  bool add(Parts... parts) {
    return cases_.insert(Case{as_number(parts)...}).second;
  }

  [[nodiscard]] std::size_t size() const { return cases_.size(); }
  void clear() { cases_.clear(); }

 private:
  using Case = std::array<std::uint64_t, 4>;

  static std::uint64_t as_number(std::uint64_t number) { return number; }
  static std::uint64_t as_number(const void* address) {
    return reinterpret_cast<std::uintptr_t>(address);
  }

  std::set<Case> cases_;
};

}  // namespace hostside::sim
