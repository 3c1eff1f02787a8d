#pragma once

#include <vector>

#include "common/grading/answer_export.hpp"

namespace hostside::exercises::byte_counter {

using Packet = std::vector<unsigned char>;
using Totals = std::vector<unsigned long long>;

struct Calls {
  void* (*start)(unsigned idle_seconds);
  Totals (*add)(void* counter, const Packet& packet);
  void (*stop)(void* counter);
};

}  // namespace hostside::exercises::byte_counter

#ifdef HOSTSIDE_BUILDING_ANSWER
inline void* start_counter(unsigned idle_seconds) { return new ByteCounter(idle_seconds); }
inline hostside::exercises::byte_counter::Totals add_to_counter(
    void* counter, const hostside::exercises::byte_counter::Packet& packet) {
  const auto counts = static_cast<ByteCounter*>(counter)->add(packet);
  return {counts.begin(), counts.end()};
}
inline void stop_counter(void* counter) { delete static_cast<ByteCounter*>(counter); }

HOSTSIDE_EXPORT_ANSWER(byte_counter, .start = start_counter, .add = add_to_counter,
                       .stop = stop_counter)
#endif
