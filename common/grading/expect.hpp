#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <source_location>
#include <string>
#include <utility>
#include <vector>

#include "common/sim/inspect.hpp"

namespace hostside::grading {

/// A line of the answer: that of a call, of whatever made a resource or queued an operation, or
/// where a function, class or macro of this name is defined.
struct Where {
  Where() = default;
  Where(const char* name) : symbol(name) {}
  Where(const sim::Call& call) : stack(call.stack) {}
  Where(const sim::Resource& resource) : stack(resource.stack) {}
  Where(const sim::Operation& operation) : stack(operation.stack) {}

  std::string symbol;
  sim::CallStack stack;
};

/// What the student is told when an expectation fails.
struct Mistake {
  std::string rule;     ///< A stable name in kebab-case.
  std::string message;  ///< What happened, as a lower-case clause with the values that were seen.
  std::string why;      ///< The rule of CUDA behind it, in a sentence or two. Never the answer.
  Where at;
  std::vector<std::pair<Where, std::string>> related;
};

/// Ends the test. Like everything below, it is for the test's own thread only.
[[noreturn]] void reject(const Mistake& mistake);

void expect(bool holds, const Mistake& mistake);

/// For an answer that includes the answer to an earlier exercise, which must work first.
void expect_earlier_step(bool works, const std::string& message, const std::string& why);

/// Rule `last-error-left-set`. `when` completes "left ... in the last-error slot".
void expect_slot_empty(const Where& at, const std::string& when);

/// Checks one of the grader's own CUDA calls. If it fails after the answer has run, the answer is
/// blamed for leaving CUDA unusable; before that, the course is. For anything else that the grader
/// relies on, use Catch2's REQUIRE, which always blames the course.
void must(CUresult result, std::source_location where = std::source_location::current());
void must(cudaError_t result, std::source_location where = std::source_location::current());

/// Such as "CUDA_ERROR_INVALID_CONTEXT".
std::string name_of(CUresult result);
std::string name_of(cudaError_t result);

/// A call's name for a student, who wrote `<<<>>>` and may never have met cudaLaunchKernel.
std::string as_written(const std::string& call);

/// A mistake names the first call that failed. From now on, calls before this point do not count.
void begin_attempt();

/// Writes the mistake to the report, and does not end the test.
void report_mistake(const Mistake& mistake);

}  // namespace hostside::grading
