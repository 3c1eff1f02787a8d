#include "common/cli/compile/build_failure.hpp"

#include <fmt/format.h>

#include "common/cli/compile/compile_advice.hpp"
#include "common/cli/compile/diagnostics.hpp"
#include "common/course/source_text.hpp"
#include "common/support/error.hpp"

namespace hostside::cli {
namespace {

constexpr const char* keep_the_signatures =
    "The grader calls your code by the names and signatures that the starter gave. One of them "
    "seems to be changed or gone: put it back as it was.";

Finding build_error(std::vector<Note> notes, std::string why = {}) {
  return {Rule::build_error, std::move(notes), std::move(why)};
}

Finding with_advice(const CompileError& error) {
  return build_error(error.notes, advice_for_compile_error(error.notes.front().text));
}

}  // namespace

void reject_machine_trouble(const Outcome& outcome) {
  for (const char* sign : {"No space left on device", "Disk quota exceeded",
                           "Killed signal terminated", "cannot execute 'cc1plus'"}) {
    if (contains(outcome.output, sign)) {
      throw SetupError(fmt::format("The compiler could not do its work:\n{}",
                                   shorten(trim(outcome.output), 1000)));
    }
  }
}

Finding explain_bad_file(const Answer& answer) {
  if (answer.problem == Answer::Problem::not_utf8) {
    return build_error({{.text = "this file is saved as UTF-16, or is not text", .line = 1}},
                       "The compiler reads UTF-8. Save the file again with that encoding.");
  }
  if (answer.problem == Answer::Problem::too_large) {
    return build_error(
        {{.text = fmt::format("this file is larger than {} MiB", largest_submitted_file / mebibyte),
          .line = 1}},
        "An answer is a short source file. Check that the right file was handed in.");
  }
  const Exercise& exercise = answer.exercise;
  Finding finding{.rule = Rule::missing_file, .notes = {{"this file does not exist"}}};
  if (answer.problem == Answer::Problem::unreadable) {
    finding.notes = {{"this is not a file that can be read"}};
    finding.why = "Check that it is an ordinary file, and that you may read it.";
  } else if (answer.problem == Answer::Problem::link) {
    finding.notes = {{"this is a symbolic link"}};
    finding.why = "Links in a submission are not followed. Hand in the file itself.";
  } else if (answer.origin == Answer::Origin::submission) {
    finding.why = fmt::format("Hand in a file named {}.", exercise.file);
  } else if (answer.origin == Answer::Origin::student) {
    finding.why = fmt::format(
        "It was deleted or renamed. For a fresh starter, run:\n./course reset {}", exercise.id());
  }
  return finding;
}

Finding explain_compile_failure(const std::string& file, const Outcome& outcome,
                                const std::function<Outcome()>& compile_alone) {
  reject_machine_trouble(outcome);
  if (outcome.limit == Limit::time) {
    return build_error({{"the compiler ran out of time on this file"}},
                       "Look for a template or a constant expression that recurses without end.");
  }
  CompileError error = first_compile_error(outcome.output, file);
  if (error.in_answer) return with_advice(error);

  // An unclosed brace breaks whatever follows it, so see whether the file compiles on its own.
  const Outcome alone = compile_alone();
  if (!alone.succeeded()) return with_advice(first_compile_error(alone.output, file));

  std::string& message = error.notes.front().text;
  if (contains(message, "-Werror")) return build_error(error.notes);
  if (contains(message, "static assertion failed")) {
    return build_error(error.notes, "The exercise checks this of your code at compile time.");
  }
  message = "the grader cannot call your code: " + message;
  return build_error(error.notes, keep_the_signatures);
}

Finding explain_link_failure(const Answer& answer, const std::string& file,
                             const Outcome& outcome) {
  reject_machine_trouble(outcome);
  const Note undefined = first_undefined_name(outcome.output, file);
  const std::string& name = undefined.text;
  int line = undefined.line;
  if (name.empty()) return build_error({{"linking failed"}}, shorten(trim(outcome.output), 1000));
  const std::string why = line == 0
                              ? keep_the_signatures
                              : "Its definition is missing, or has another name or signature.";
  if (line == 0) line = line_of_name(answer.source, name.substr(0, name.find_first_of("([")));
  return build_error({{.text = fmt::format("`{}` is used but never defined", name), .line = line}},
                     why);
}

}  // namespace hostside::cli
