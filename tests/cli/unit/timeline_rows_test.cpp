#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>

#include "common/support/text.hpp"
#include "common/tools/timeline/comparison.hpp"
#include "common/tools/timeline/drawing.hpp"
#include "common/tools/timeline/first_bad_step.hpp"

namespace hostside::cli {
namespace {

/// A run from words. "|" is a call of the answer's function, a word that starts with "g" is a CUDA
/// call of the grader's, and any other word is a CUDA call of the answer's.
AnnotatedTrace run_from_words(const std::string& words) {
  std::string text = "frames\t1\tanswer\t1\n";
  for (const std::string& word : split(words, ' ')) {
    text += word == "|" ? "entry\t0\n"
                        : fmt::format("call\t0\t{}\t{}\nreturn\t0\n", word[0] == 'g' ? 2 : 1, word);
  }
  const auto attribute = [](const Trace::Frames& frames) {
    return frames.empty() ? Author{Author::Kind::grader} : Author{.outermost = {"add"}};
  };
  return {parse_trace(text), attribute, {}};
}

/// A word for each place: "." is a gap, "!" is the first difference, and "*" is a fold.
std::string words_of_rows(const AnnotatedTrace& run, const Rows& rows, std::size_t height) {
  Strings words(height, ".");
  for (const Row& row : rows) {
    words.at(row.place) = "*";
    if (row.kind == Row::Kind::step) words[row.place] = run.trace().steps[row.first].name;
    if (row.kind == Row::Kind::function) words[row.place] = "|";
    if (row.kind == Row::Kind::difference) words[row.place] = "!";
  }
  return join(words, " ");
}

Strings lined_up(const std::string& yours, const std::string& solution) {
  const AnnotatedTrace left = run_from_words(yours);
  const AnnotatedTrace right = run_from_words(solution);
  const Comparison both = compare_runs(left, right);
  return {words_of_rows(left, both.yours, both.height),
          words_of_rows(right, both.solution, both.height)};
}

std::string repeated_words(const std::string& words, std::size_t times) {
  return join(Strings(times, words), " ");
}

}  // namespace

TEST_CASE("a timeline lines the two sides up, and marks where they first differ") {
  CHECK(lined_up("| a b", "| a b") == Strings{"| a b", "| a b"});
  CHECK(lined_up("| a | a", "| a | s a") == Strings{"| a | ! . a", "| a | ! s a"});
  CHECK(lined_up("| x b c", "| y b") == Strings{"| ! x b c", "| ! y b ."});
  CHECK(lined_up("| a | b", "| a e | b") == Strings{"| a ! . | b", "| a ! e | b"});
  CHECK(lined_up("| a", "| a b") == Strings{"| a ! .", "| a ! b"});
  CHECK(lined_up("g", "g | a") == Strings{"! . .", "! | a"});
}

TEST_CASE("a timeline hides the grader's calls, and does not compare them") {
  CHECK(lined_up("g1 | a g2 | a g3", "| a | a g4") == Strings{"| a | a", "| a | a"});
}

TEST_CASE("a timeline finds a first difference deep inside a loop") {
  const std::string rounds = repeated_words("| a", 100);
  CHECK(lined_up(rounds + " | a " + rounds, rounds + " | b " + rounds) ==
        Strings{"| a | a * | ! a | a | a *", "| a | a * | ! b | a | a *"});
}

TEST_CASE("a timeline draws a row at its place") {
  const AnnotatedTrace run = run_from_words("a");
  CHECK(contains(draw(run, {{.end = 1, .place = 3}}, "x"), "grid-area:8/1/9/2"));
}

TEST_CASE("the first bad step of a race is the first that conflicts for certain") {
  const auto work = [](int id, int stream, sim::TracedWork kind, const std::string& bytes) {
    return fmt::format("call\t0\t1\tc\nwork\t0\t1\t{}\t{}\t\t{}\tn\td\t{}\nreturn\t0\n", id, stream,
                       static_cast<int>(kind), bytes);
  };
  const auto first_of = [](const std::string& text, bool writes) {
    const Trace trace = parse_trace(text);
    return first_bad_step(
        trace, {.pair = {0, trace.steps.size() - 1}, .bytes = {1000, 2000}, .writes = writes});
  };
  using enum sim::TracedWork;
  const std::string early = work(1, 1, kernel, "");
  const std::string last = work(9, 2, fill, "\t1000:2000");
  CHECK(first_of(early + work(2, 2, fill, "\t1900:2900") + last, false) == 1);
  CHECK(first_of(early + work(2, 2, fill, "\t2000:2900") + last, false) == 2);
  CHECK(first_of(early + work(2, 1, fill, "\t1000:2000") + last, false) == 2);
  CHECK(first_of(early + work(2, 2, download, "1000:2000") + last, false) == 2);
  CHECK(first_of(early + work(2, 2, download, "1000:2000") + last, true) == 1);

  const std::string before_flag = early + work(2, 2, fill, "\t1000:2000");
  CHECK(first_of(before_flag + work(3, 2, upload, "\t0:4") + last, false) == 3);
  CHECK(first_of(before_flag + work(3, 2, write_value, "") + last, false) == 3);
  CHECK(first_of(before_flag + "access\t0\t1\t1\twrite\tflag\tm\n" + last, false) == 3);
}

}  // namespace hostside::cli
