#pragma once

/// @file
/// Notes for a race, at the line where the program seems to have meant to prevent it. They change
/// no verdict.

#include <optional>
#include <vector>

#include "common/sim/checks/order.hpp"

namespace hostside::sim {

/// The calling thread has waited for these tasks.
void remember_wait(Order& order, const std::vector<TaskPtr>& tasks);

/// The host's last wait between the call that queued the task and its own access.
std::optional<Note> note_of_wrong_wait(const Order& order, const TaskRecord& task,
                                       const Stamp& access);

/// Where the thread that queued `first` let the thread of `second` go on, too early.
std::optional<Note> note_of_early_hand_over(const TaskRecord& first, const TaskRecord& second);

}  // namespace hostside::sim
