#pragma once

/// @file
/// What the answer did, as the simulator saw it. The `answer_` functions need the simulator; the
/// `expect_` functions are shown as not checked on a GPU.

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "common/grading/expect.hpp"
#include "common/sim/inspect.hpp"

namespace hostside::grading {

bool is_answer_call(const sim::Call& call, const std::vector<std::string>& names);

/// The calls that the answer wrote, in order, without those that the runtime made for it.
std::vector<sim::Call> answer_calls();

/// The answer's calls with one of these names, those that the runtime made for it included.
std::vector<sim::Call> answer_calls(std::initializer_list<std::string_view> names);

/// The answer's latest call with one of these names. On a GPU, or if it made none, `fallback`.
Where last_call(std::initializer_list<std::string_view> names, const Where& fallback);

std::vector<sim::Operation> answer_operations();
std::vector<sim::Operation> answer_operations(sim::Operation::Kind kind);

/// What the answer has created and nobody has destroyed.
std::vector<sim::Resource> answer_resources();
std::vector<sim::Resource> answer_resources(sim::Resource::Kind kind);

/// Rule `leak`. `when` completes "... was never released", such as "after the second allocation
/// failed", and may be empty.
void expect_no_leaks(const std::string& when = "");
[[noreturn]] void reject_leak(const sim::Resource& resource, const std::string& when);

/// Rule `returned-before-done`: the host has synchronised with all the work that the answer queued.
/// Call it before the grader itself waits for anything.
void expect_work_awaited();

}  // namespace hostside::grading
