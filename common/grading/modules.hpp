#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/grading/code_range.hpp"
#include "common/sim/finding.hpp"

namespace hostside::grading {

void load_modules();

/// Loads one module as the answer, and gives what its adapter exports.
const void* load_answer(const std::string& path);
[[nodiscard]] bool answer_is_loaded();

/// For a test whose answer ran in a child: where its code lay there.
void set_answer_code(const CodeRange& code);

const void* answer_calls_table();
const void* reference_calls_table();

/// False until the test first reaches for the answer, so until then nothing is the student's fault.
bool answer_was_used();
void note_answer_used();

/// Where `address` lies in the answer's file, if it is the answer's code. Safe in a signal handler.
std::optional<std::uintptr_t> offset_in_answer(std::uintptr_t address);

/// Whether the answer's code is on this stack.
bool is_from_answer(const CallStack& stack);

/// Whether NVRTC's code is on this stack. NVRTC calls the driver for its cache, and ignores
/// failure.
bool is_from_nvrtc(const CallStack& stack);

}  // namespace hostside::grading
