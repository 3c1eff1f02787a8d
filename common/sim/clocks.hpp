// The clocks and durations of std::chrono, which the timed locks of <mutex> need.
// <chrono> adds calendars and all of std::format. That costs each unit almost a second to compile.
#pragma once

#include <mutex>
