#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "common/course/starter.hpp"
#include "common/tools/author/answer_key.hpp"

namespace hostside::cli {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("one source splits into starter and solution") {
  const Versions versions = split_versions(R"(both

#ifndef STARTER
helper
#endif  // STARTER

#if NEW
#  ifdef STARTER
todo
#  else
#if A
a
#else
b
#endif
#  endif
#endif
)",
                                           "f.cpp");
  CHECK(versions.starter == "both\n\n#if NEW\ntodo\n#endif\n");
  CHECK(versions.solution == "both\n\nhelper\n\n#if NEW\n#if A\na\n#else\nb\n#endif\n#endif\n");
}

TEST_CASE("a conditional that could leak the solution is refused") {
  CHECK_THROWS_WITH(split_versions("\n#if defined(STARTER)\n#endif\n", "f.cpp"),
                    ContainsSubstring("f.cpp:2"));
  CHECK_THROWS_WITH(split_versions("#ifdef STARTER\n#elif A\n#endif\n", "f.cpp"),
                    ContainsSubstring("#elif"));
  CHECK_THROWS_WITH(split_versions("#ifdef STARTER\n", "f.cpp"),
                    ContainsSubstring("#endif is missing"));
  CHECK_THROWS_WITH(split_versions("#else\n", "f.cpp"), ContainsSubstring("has no #if"));
}

TEST_CASE("each edit must find its text exactly once") {
  CHECK(apply_edits("a b", {{"a", "c"}, {"c b", "d"}}) == "d");
  CHECK_THROWS_WITH(apply_edits("a a", {{"a", "b"}}), ContainsSubstring("more than once"));
  CHECK_THROWS_WITH(apply_edits("a", {{"b", "c"}}), ContainsSubstring("does not occur"));
  CHECK_THROWS_WITH(apply_edits("a", {{"a", "a"}}), ContainsSubstring("change nothing"));
}

TEST_CASE("a malformed lesson.toml is refused at its line") {
  const ScratchFolder project(fs::temp_directory_path());
  const auto load = [&](const std::string& rest) {
    write_file(project.path() / "lessons/01_a/lesson.toml",
               "title = 'A'\n[[exercise]]\nfile = 'b.cu'\ntitle = 'B'\n" + rest);
    return load_exercises(project.path());
  };
  CHECK(load("points = 2").front().time_limit == 10);
  CHECK(load("points = 2\ntime_limit = 3").front().time_limit == 3);
  CHECK_THROWS_WITH(load("points = 2\ntimelimit = 3"),
                    ContainsSubstring("lesson.toml:6: `timelimit`"));
  CHECK_THROWS_WITH(load("points = 'two'"), ContainsSubstring("lesson.toml:5: `points`"));
  CHECK_THROWS_WITH(load("points = 2\nhints = [1]"), ContainsSubstring("list of strings"));
  CHECK_THROWS_WITH(load("points = = 2"), ContainsSubstring("lesson.toml:5"));

  fs::copy(project.path() / "lessons/01_a", project.path() / "lessons/01_a (copy)");
  CHECK(load("points = 2").size() == 1);

  for (const char* emptied : {"", "\n# nothing\n", "title = 'C'\n"}) {
    write_file(project.path() / "lessons/02_c/lesson.toml", emptied);
    CHECK_THROWS_WITH(load("points = 2"), ContainsSubstring("02_c/lesson.toml is empty, or lists"));
  }
}

TEST_CASE("a malformed answers.toml is refused") {
  const ScratchFolder folder(fs::temp_directory_path());
  const auto load = [&](const std::string& wrong) {
    write_file(folder.path() / "answers.toml",
               "[starter]\nrule = 'r'\n[[wrong]]\nmistake = 'm'\nrule = 'r'\nedits = [{find = 'a', "
               "replace = ''}]\n" +
                   wrong);
    return load_answer_key(folder.path() / "answers.toml");
  };
  CHECK(load("name = 'w'\nstatus = 'timeout'").back().status == Status::timeout);
  CHECK_THROWS_WITH(load("name = 'w'\nstatus = 'passed'"), ContainsSubstring("`status`"));
  CHECK_THROWS_WITH(load("name = 'starter'"), ContainsSubstring("is taken"));
  CHECK_THROWS_WITH(load("name = '../w'"), ContainsSubstring("letters"));
}

}  // namespace hostside::cli
