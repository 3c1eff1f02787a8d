#pragma once

#include <functional>

#include "common/tools/timeline/trace.hpp"

namespace hostside::cli {

/// A line of the user's own code.
struct SourceLine {
  std::string file;
  int number = 0;  ///< 0 if there is no such line
  std::string text;

  auto operator<=>(const SourceLine&) const = default;
};

/// The function of an answer that the grader called, or that a thread started in.
struct OutermostFunction {
  std::string name;  ///< empty if it is not known
  std::uint64_t called_from = 0;

  bool operator==(const OutermostFunction&) const = default;
};

/// Whose code a call stack belongs to.
struct Author {
  enum class Kind { user, grader, reference };

  Kind kind = Kind::user;
  SourceLine line;
  CallStack frames;  ///< those in the user's code
  OutermostFunction outermost;
};

/// A finding, and its place in the run.
struct Remark {
  using Quote = std::function<SourceLine(const Note&)>;

  Remark(Finding of, const Quote& quote);

  Finding finding;
  std::vector<SourceLine> lines;  ///< one for each note

  std::vector<std::size_t> steps;  ///< those that it is about, in order
  bool is_race = false;            ///< then nothing orders its first two steps
  bool ends_run = false;           ///< a crash or a limit, which comes after every step
};

/// One run: what happened, who wrote it, and what was wrong with it.
class AnnotatedTrace {
 public:
  using Attribute = std::function<Author(const Trace::Frames&)>;

  /// Finds the steps of each remark.
  AnnotatedTrace(Trace trace, const Attribute& attribute, std::vector<Remark> remarks);

  const Trace& trace() const { return trace_; }
  const std::vector<Remark>& remarks() const { return remarks_; }
  const Author& author_of(const Trace::Step& step) const { return authors_.at(step.stack); }
  /// For any stack of the trace's recording.
  const Author& author_of(int stack) const { return authors_.at(stack); }
  bool is_users(std::size_t step) const {
    return author_of(trace_.steps[step]).kind == Author::Kind::user;
  }
  bool is_marked(std::size_t step) const;

 private:
  std::optional<std::size_t> likeliest_step(const Remark& remark, std::size_t note,
                                            std::size_t found_at) const;
  std::vector<std::size_t> steps_of_race(const Trace::Discovery& race) const;
  void find_steps(Remark& remark) const;

  Trace trace_;
  std::map<int, Author> authors_;  ///< by stack
  std::vector<Remark> remarks_;
};

}  // namespace hostside::cli
