#pragma once

/// @file
/// Writes the report that `./course` reads; docs/grading.md has the format.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/sim/finding.hpp"

namespace hostside::grading {

enum class Verdict : std::uint8_t { passed, failed, unsupported, error };

void open_report();
void report_finding(const Finding& finding);
void report_unchecked(const std::string& what);

/// A JSON string, in quotes.
std::string json_string(std::string_view text);
/// A JSON array of values that are JSON already.
std::string json_array(const std::vector<std::string>& values);

/// Appends one line as it is. Safe in a signal handler.
void report_line(std::string_view line);

/// Makes the verdict at least this bad.
void lower_verdict(Verdict verdict);

[[nodiscard]] bool has_failed();

/// Text that finish() prints if the test has failed. It replaces any earlier text.
void print_on_failure(std::string text);

/// Writes the verdict and ends the process at once: a hung kernel must not hold up the exit.
[[noreturn]] void finish();

/// Ends the test because the course itself, not the answer, is at fault.
[[noreturn]] void give_up(const std::string& reason);

/// False in a child that the answer forked.
bool is_test_process();

/// For a child that the test forked, to run a whole program.
void take_over_report();

}  // namespace hostside::grading
