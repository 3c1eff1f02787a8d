#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <utility>

#include "common/sim/checks/clock.hpp"
#include "common/sim/checks/stamp.hpp"
#include "common/sim/device/seen_before.hpp"
#include "common/sim/exec/lanes.hpp"

namespace hostside::sim {

/// A volatile or atomic access to global memory, which may be a flag's.
struct FlagAccess {
  Stamp stamp;
  std::uintptr_t begin = 0;  ///< Device addresses.
  std::uintptr_t end = 0;
  bool raises = false;

  /// @name For a kernel's store: what came before it in its block.
  /// @{
  exec::LaneMask lanes = 0;
  std::uint32_t block_met_at = 0;
  std::uint32_t warp_met_at = 0;
  std::array<Clock, 3> fenced{};  ///< For each exec::Scope.
  /// @}
};

/// A flag that was meant to order two accesses, and lacks a fence on one side.
struct UnfencedFlag {
  enum class Lack : std::uint8_t { writers_fence, wider_fence, readers_fence };
  Lack lack = Lack::writers_fence;
  std::optional<Stamp> raise;  ///< Unknown for a plain store of the host's.
  Stamp poll;

  /// The one beside which the fence belongs.
  [[nodiscard]] const Stamp& unfenced() const {
    return lack == Lack::readers_fence ? poll : *raise;
  }
};

/// The latest accesses that may be flags'. It is asked only about a race that has been found, so it
/// can give a race a better name, and can neither invent one nor miss one.
class FlagLog {
 public:
  void add(const FlagAccess& access);

  /// A flag that told `later` of `earlier`, perhaps through other blocks, and was not fenced.
  [[nodiscard]] std::optional<UnfencedFlag> unfenced_raise(const Stamp& earlier,
                                                           const Stamp& later) const;
  /// The flag that this block saw last, for one that is known to lack only a fence after it.
  [[nodiscard]] std::optional<UnfencedFlag> unfenced_poll(const Stamp& later) const;

 private:
  std::deque<FlagAccess> accesses_;
  SeenBefore polled_since_raise_;
};

}  // namespace hostside::sim
