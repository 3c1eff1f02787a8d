#pragma once

#include <string>
#include <vector>

#include "common/course/score.hpp"
#include "common/support/files.hpp"

namespace hostside::cli {

struct Edit {
  std::string find;
  std::string replace;
};

/// An answer whose verdict is known, and so tests the grader.
struct KnownAnswer {
  enum class Kind { solution, starter, alternative, wrong };

  Kind kind = Kind::solution;
  std::string name;
  Status status = Status::passed;
  std::string rule;
  std::string breaks;   ///< Words of the contract, if a wrong answer breaks that.
  std::string warning;  ///< The rule of the warning that a right answer must get, if any.
  fs::path file;        ///< What `edits` apply to, if that is not the solution.
  std::vector<Edit> edits;

  /// Whether answers.toml lists it, beside the solution and the starter.
  bool is_listed() const { return kind == Kind::alternative || kind == Kind::wrong; }
  bool is_right() const { return status == Status::passed; }
};

/// The solution, the starter, and then the other answers of an answers.toml.
std::vector<KnownAnswer> load_answer_key(const fs::path& path);

/// Applies them in turn. Throws a SetupError unless each finds its text exactly once.
std::string apply_edits(std::string source, const std::vector<Edit>& edits);

}  // namespace hostside::cli
