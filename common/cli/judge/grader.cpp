#include "common/cli/judge/grader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/cli/judge/judgement.hpp"
#include "common/cli/judge/locator.hpp"
#include "common/cli/judge/test_runner.hpp"
#include "common/course/project_build.hpp"
#include "common/support/error.hpp"
#include "common/support/parallel.hpp"

namespace hostside::cli {
namespace {

void list_tests(const Recipe& recipe, const std::string& lesson, std::vector<TestCase>& tests) {
  const Outcome outcome = run_program({.arguments = {recipe.grader_dir / lesson, "--list"},
                                       .environment = backend_environment(recipe, Backend::sim)},
                                      {.seconds = 30});
  if (!outcome.succeeded()) {
    throw SetupError(
        fmt::format("The grader of {} does not start. This is a bug in the course or its set-up, "
                    "not in your answers.\n{}",
                    lesson, trim(outcome.output)));
  }
  for (TestCase& test : parse_test_list(outcome.output)) {
    test.lesson = lesson;
    tests.push_back(std::move(test));
  }
}

void prepare_graders(const Recipe& recipe, const Strings& lessons, std::vector<TestCase>& tests) {
  Strings targets = {"simulator"};
  for (const std::string& lesson : lessons) targets.push_back("grader_" + lesson);
  build_targets(recipe, targets, "the simulator and " + counted(lessons.size(), "grader"));
  prune_cache(recipe);
  for (const std::string& lesson : lessons) list_tests(recipe, lesson, tests);
}

Result run_on(Backend backend, TestRunner runner, const std::vector<TestCase>& tests,
              const Strings& skip_tags) {
  runner.backend = backend;
  Result result{.answer = runner.answer, .backend = backend, .seed = runner.seed};
  std::vector<TestCase> chosen;
  for (const TestCase& test : tests) {
    if (std::ranges::find_first_of(test.tags, skip_tags) != test.tags.end()) {
      ++result.left_out;
    } else if (backend == Backend::gpu && has(test.tags, "sim")) {
      result.simulator_only.push_back(test.name);
    } else {
      chosen.push_back(test);
    }
  }
  result.tests = runner.run(chosen);
  result.cut_off = chosen.size() - result.tests.size();
  return result;
}

/// Adds the GPU's word to a pass on the simulator. What the GPU leaves out has been checked.
void confirm(Result& pass, const Result& on_gpu) {
  if (on_gpu.status() == Status::passed) pass.confirmed_on_gpu = true;
  const TestResult* failure = on_gpu.first_failure();
  if (failure == nullptr) return;
  if (failure->status == Status::not_graded || failure->status == Status::unsupported) {
    pass.gpu_remark =
        "Your GPU could not confirm this: " + failure->findings.front().notes.front().text;
    return;
  }
  pass.backend = Backend::gpu;
  pass.gpu_remark = "This passed on the simulator, and then failed on your GPU.";
  for (TestResult& test : pass.tests) {
    for (const TestResult& again : on_gpu.tests) {
      if (again.test.index == test.test.index) test = again;
    }
    test.unchecked.clear();
  }
}

}  // namespace

Grader::Grader(const Recipe& recipe, const Exercises& exercises) : recipe_(recipe) {
  Strings lessons;
  for (const Exercise& exercise : exercises) {
    if (!has(lessons, exercise.lesson)) lessons.push_back(exercise.lesson);
  }
  prepared_ =
      start_in_background([this, recipe, lessons] { prepare_graders(recipe, lessons, tests_); });
}

Grader::Grader(const Recipe& recipe, const Exercise& exercise, fs::path reference)
    : recipe_(recipe), given_reference_(std::move(reference)) {
  prepared_ = start_in_background(
      [this, lesson = exercise.lesson] { list_tests(recipe_, lesson, tests_); });
}

AnswerModule Grader::reference_of(const Exercise& exercise) const {
  if (!given_reference_.empty()) return {given_reference_};
  return build_module(recipe_, solution_answer(recipe_, exercise), Warnings::allowed,
                      [this] { prepared_.get(); });
}

std::vector<TestCase> Grader::tests_of(const Exercise& exercise) const {
  prepared_.get();
  std::vector<TestCase> tests;
  for (const TestCase& test : tests_) {
    if (test.lesson == exercise.lesson && test.exercise == exercise.name()) tests.push_back(test);
  }
  return tests;
}

Result Grader::grade(const Answer& answer, const GradeOptions& options,
                     const std::optional<AnswerModule>& built) const {
  const bool is_reference = answer.origin == Answer::Origin::solution;
  AnswerModule reference;
  std::shared_future<void> reference_built;
  if (!is_reference) {
    reference_built = start_in_background([&] { reference = reference_of(answer.exercise); });
  }
  AnswerModule module =
      built ? *built : build_module(recipe_, answer, options.warnings, [this] { prepared_.get(); });
  const std::vector<TestCase> tests = tests_of(answer.exercise);
  const auto not_run = [&](const TestResult& reason) {
    return Result{
        .answer = answer, .backend = options.backend, .seed = options.seed, .tests = {reason}};
  };

  if (module.failure) {
    guess_line(*module.failure, answer, recipe_);
    const bool is_empty = module.failure->rule == Rule::nothing_written;
    return not_run(
        {.status = is_empty ? Status::failed : Status::build_error, .findings = {*module.failure}});
  }
  if (is_reference) {
    reference = reference_of(answer.exercise);
  } else {
    reference_built.get();
  }
  if (reference.failure) {
    return not_run(course_fault("the reference solution does not build: " +
                                reference.failure->notes.front().text));
  }
  if (tests.empty()) return not_run(course_fault("the grader has no test for this exercise"));

  const TestRunner runner{.recipe = recipe_,
                          .answer = answer,
                          .module = module,
                          .reference = reference.file,
                          .seed = options.seed,
                          .one_at_a_time = options.one_test_at_a_time,
                          .stop_at_first_failure = options.stop_at_first_failure,
                          .traces = options.traces};
  const Backend first = options.backend == Backend::gpu ? Backend::gpu : Backend::sim;
  Result result = run_on(first, runner, tests, options.skip_tags);
  result.module = module;
  if (options.backend == Backend::automatic && result.status() == Status::passed &&
      can_grade_on_gpu(recipe_)) {
    confirm(result, run_on(Backend::gpu, runner, tests, options.skip_tags));
  }
  return result;
}

}  // namespace hostside::cli
