#pragma once

#include <future>
#include <map>
#include <mutex>
#include <tuple>

#include "common/cli/judge/grader.hpp"
#include "common/cli/output/mark.hpp"
#include "common/tools/submission/submission.hpp"
#include "common/tools/teacher/quota.hpp"
#include "common/tools/teacher/sandbox.hpp"

namespace hostside::cli {

/// Grades answers that others wrote, from any number of threads. Each gets a worker process with a
/// folder of its own, under a Quota and in the Sandbox.
class ConfinedGrader {
 public:
  /// Says on stderr whether there is a sandbox. `submissions` cannot be read from inside it.
  ConfinedGrader(const Recipe& recipe, const Exercises& exercises, GradeOptions options,
                 SandboxUse use, const fs::path& submissions);

  /// Gives nothing if the deadline comes first. Throws a SetupError if the solution fails too,
  /// since the answer may then be right.
  std::optional<Mark> grade(const HandedIn& handed_in, Deadline deadline = no_deadline);

 private:
  /// Many students hand in the same text. Most often it is the starter.
  std::optional<Mark> grade_once(const Exercise& exercise, const std::string& source,
                                 const OwnHeaders& headers, Deadline deadline);
  std::optional<Mark> run_worker(const Exercise& exercise, const std::string& source,
                                 const OwnHeaders& headers, Deadline deadline) const;
  void require_solution_passes(const Exercise& exercise, Deadline deadline);

  const Recipe& recipe_;
  GradeOptions options_;
  Grader grader_;
  ScratchFolder view_;
  Sandbox sandbox_;
  std::mutex mutex_;
  std::map<std::tuple<std::string, std::string, OwnHeaders>,
           std::shared_future<std::optional<Mark>>>
      by_id_and_texts_;
};

}  // namespace hostside::cli
