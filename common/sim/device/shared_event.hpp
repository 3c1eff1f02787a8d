#pragma once

#include <cstdint>
#include <memory>

#include "common/sim/clocks.hpp"
#include "common/sim/device/shared_file.hpp"

namespace hostside::sim {

/// The same in every process.
using Time = std::chrono::steady_clock::time_point;

/// What all processes know of an interprocess event. Its records are numbered from 1.
class SharedEvent : public SharedFile {
 public:
  static std::shared_ptr<SharedEvent> create();
  /// Null if its owner no longer has it.
  static std::shared_ptr<SharedEvent> open(const SharedFileName& name);
  explicit SharedEvent(int descriptor);

  std::uint64_t add_record();
  [[nodiscard]] std::uint64_t last_record() const;
  void finish(std::uint64_t record);

  /// Whether the record has finished. If it has, the caller has now seen that. If it has not, the
  /// process that made it is asked to start its work.
  bool ask_after(std::uint64_t record);
  [[nodiscard]] bool is_wanted(std::uint64_t record) const;
  /// When ask_after() first succeeded for this record. Time::max() if it never has.
  [[nodiscard]] Time first_seen(std::uint64_t record);

 private:
  struct State;
  [[nodiscard]] State& state() const;
};

}  // namespace hostside::sim
