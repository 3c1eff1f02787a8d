#include "common/grading/expect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <optional>
#include <span>

#include "common/grading/backend.hpp"
#include "common/grading/evidence.hpp"
#include "common/grading/modules.hpp"
#include "common/grading/report.hpp"
#include "common/sim/trace.hpp"

namespace hostside::grading {
namespace {

std::size_t calls_of_earlier_attempts = 0;

Note note_at(const Where& where, const std::string& text) {
  return {.text = text, .stack = where.stack, .symbol = where.symbol};
}

/// The test of a whole program has no trace. It must leave the file to the program's process.
std::uint64_t trace_expectation(bool holds) {
  return answer_is_loaded() ? sim::trace_expectation(holds) : 0;
}

/// The first error is usually the cause of whatever the test went on to notice.
std::optional<Note> first_failed_call() {
  if (!on_simulator()) return std::nullopt;
  const std::vector<sim::Call> calls = answer_calls();
  for (const sim::Call& call :
       std::span(calls).subspan(std::min(calls_of_earlier_attempts, calls.size()))) {
    if (call.result == CUDA_SUCCESS || call.result == CUDA_ERROR_NOT_READY) continue;
    const std::string error = call.by_runtime ? name_of(static_cast<cudaError_t>(call.result))
                                              : name_of(static_cast<CUresult>(call.result));
    return note_at(call, fmt::format("{} gave {}{}{}", as_written(call.name), error,
                                     call.reason.empty() ? "" : ": ", call.reason));
  }
  return std::nullopt;
}

[[noreturn]] void own_call_failed(const std::string& error, std::source_location where) {
  if (!answer_was_used()) {
    give_up(fmt::format("{}:{} failed with {}", where.file_name(), where.line(), error));
  }
  reject({.rule = "cuda-left-unusable",
          .message = fmt::format("after your code ran, the grader's own call gave {}", error),
          .why = "Your caller continues to use CUDA. Its context, its memory and its streams must "
                 "still work when you return."});
}

}  // namespace

void begin_attempt() {
  if (on_simulator()) calls_of_earlier_attempts = answer_calls().size();
}

void report_mistake(const Mistake& mistake) {
  std::vector<Note> notes{note_at(mistake.at, mistake.message)};
  for (const auto& [where, text] : mistake.related) notes.push_back(note_at(where, text));
  if (const auto failed = first_failed_call()) notes.push_back(*failed);
  report_finding({.notes = notes,
                  .why = mistake.why,
                  .expectation = mistake.rule,
                  .id = trace_expectation(false)});
}

void reject(const Mistake& mistake) {
  report_mistake(mistake);
  settle();
  // No unwinding: the answer's destructors could hang or crash, and bury the first cause.
  finish();
}

void expect(bool holds, const Mistake& mistake) {
  if (!holds) reject(mistake);
  trace_expectation(true);
  SUCCEED();
}

void expect_earlier_step(bool works, const std::string& message, const std::string& why) {
  if (!works) {
    report_finding({.rule = Rule::earlier_step_unfinished,
                    .notes = {{message}},
                    .why = why,
                    .id = trace_expectation(false)});
    finish();
  }
  trace_expectation(true);
  SUCCEED();
}

void expect_slot_empty(const Where& at, const std::string& when) {
  const cudaError_t left = cudaPeekAtLastError();
  expect(left == cudaSuccess,
         {.rule = "last-error-left-set",
          .message = fmt::format("left {} in the last-error slot {}", name_of(left), when),
          .why = "A failed runtime call also writes its error to the slot. The error stays there "
                 "until some code removes it. The check after the next launch would report it.",
          .at = at});
}

void must(CUresult result, std::source_location where) {
  if (result != CUDA_SUCCESS) own_call_failed(name_of(result), where);
}

void must(cudaError_t result, std::source_location where) {
  if (result != cudaSuccess) own_call_failed(name_of(result), where);
}

std::string name_of(CUresult result) {
  const char* name = nullptr;
  cuGetErrorName(result, &name);
  return name != nullptr ? name : fmt::format("error {}", static_cast<int>(result));
}

std::string as_written(const std::string& call) {
  return call == "cudaLaunchKernel" ? "this launch" : call;
}

std::string name_of(cudaError_t result) { return cudaGetErrorName(result); }

}  // namespace hostside::grading
