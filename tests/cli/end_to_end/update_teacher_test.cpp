#include "tests/cli/end_to_end/outdated_course.hpp"

namespace hostside::cli {

/// A teacher has added an exercise and a lesson, and has changed points, a program and a test.
struct ExtendedCourse : OutdatedCourse {
  static constexpr const char* listing = "lessons/91_host/lesson.toml";
  static constexpr const char* page = "lessons/91_host/README.md";

  void extend() {
    edit(listing, "points = 5", "points = 9");
    write(listing, read(listing) + '\n' + own_entry);
    write(page, read(page) + "\n## Doubling\n\nMy text.\n");
    write("lessons/95_mine/lesson.toml", "title = \"Mine\"\n" + own_entry);
    for (const std::string& file : own_files) write(file, "// STARTER, mine\n");
  }

  /// The newer course changes the end of both files, and the line above the teacher's points.
  void change_newer_lesson() const {
    const fs::path newer = "../newer";
    edit(newer / listing, "Add numbers up", "Add numbers");
    edit(newer / listing, "-DMINUS_ONE=-1\"]", "-DMINUS_ONE=(-1)\"]\ntime_limit = 20");
    write(newer / page, read(newer / page) + "\nThe course's text.\n");
  }

  void check_extensions_are_kept() const {
    const nlohmann::json exercises = run({"list", "--json"}).json()["exercises"];
    REQUIRE(exercises.size() == 5);
    CHECK(exercises[0]["max_points"] == 9);
    CHECK(exercises[2]["id"] == "91_host/twice");
    CHECK(exercises[4]["id"] == "95_mine/twice");
    CHECK(read(page).ends_with("## Doubling\n\nMy text.\n"));
    for (const std::string& file : own_files) CHECK(read(file) == "// STARTER, mine\n");
  }

  const std::string own_entry =
      "# My own.\n[[exercise]]\nfile = \"twice.cpp\"\ntitle = \"Double\"\npoints = 2\n";
  const Strings own_files = {"lessons/91_host/twice.cpp",
                             "solutions/91_host/twice.cpp",
                             "solutions/95_mine/twice.cpp",
                             "tests/lessons/91_host/twice/grader.cpp",
                             "docs/my-class.md",
                             predict};
};

TEST_CASE_METHOD(ExtendedCourse, "an update from the same release changes nothing") {
  set_up(false);
  REQUIRE(run({"update", "--from", "../newer"}).status == 0);
  extend();
  write("tests/lessons/91_host/negate/grader.cpp", "my tests");
  CHECK(run({"update", "--from", "../newer"}).out == "The course is up to date.\n");
  check_extensions_are_kept();
  CHECK(read("tests/lessons/91_host/negate/grader.cpp") == "my tests");
}

TEST_CASE_METHOD(ExtendedCourse, "update merges a teacher's changes with the course's", "[.git]") {
  const std::string copy = GENERATE("download", "clone", "clone with commits");
  CAPTURE(copy);
  set_up(copy != "download");
  extend();
  change_newer_lesson();
  if (copy != "download") shell("cd ../newer; " + commit_all);
  if (copy == "clone with commits") shell(commit_all);

  CHECK_THAT(run({"update", "--from", "../newer"}).out, !ContainsSubstring("not merged"));
  check_extensions_are_kept();
  CHECK(read(listing) ==
        replace_all(read(fs::path("../newer") / listing), "points = 5", "points = 9") + '\n' +
            own_entry);
  CHECK(read(page) == read(fs::path("../newer") / page) + "\n## Doubling\n\nMy text.\n");
  if (copy == "clone with commits") {
    CHECK(shell("git status --short") == "?? lessons/91_host/negate.new.cpp\n");
  }
}

TEST_CASE_METHOD(ExtendedCourse, "update names the parts that it cannot merge, and keeps yours") {
  set_up(false);
  extend();
  change_newer_lesson();
  edit(fs::path("../newer") / listing, "points = 5", "points = 6");
  edit(page, "A tiny course", "My course");
  edit(fs::path("../newer") / page, "A tiny course", "A small course");

  CHECK_THAT(run({"update", "--from", "../newer"}).out,
             ContainsSubstring("lesson.toml\n    not merged: points of add_up.cpp\n"
                               "    the course's version: lesson.toml.new\n") &&
                 ContainsSubstring("README.md\n    not merged: the start of the page\n"));
  check_extensions_are_kept();
  CHECK_THAT(read(listing), ContainsSubstring("time_limit = 20"));
  CHECK_THAT(read(page), ContainsSubstring("My course") && ContainsSubstring("The course's text"));
  CHECK(read("lessons/91_host/lesson.toml.new") == read(fs::path("../newer") / listing));
}

TEST_CASE_METHOD(ExtendedCourse, "changes from before the first start are kept too") {
  set_up(false);
  fs::remove_all(path(".course"));
  extend();
  shell("touch -d '1 hour' " + join(own_files, " ") + " lessons/9[15]*/*.toml " + page);
  CHECK_THAT(run({"update", "--from", "../newer"}).out,
             ContainsSubstring("not merged: points of add_up.cpp"));
  check_extensions_are_kept();
  CHECK(read(add_up) == "// Adds up.\n" + my_add_up);
}

TEST_CASE_METHOD(ExtendedCourse, "a teacher's order and choice of exercises stay") {
  set_up(false);
  const std::string text = read(listing);
  const std::size_t first = text.find("[[exercise]]");
  const std::size_t second = text.rfind("[[exercise]]");
  const bool keeps_add_up = GENERATE(true, false);
  write(listing, text.substr(0, first) + text.substr(second) +
                     (keeps_add_up ? '\n' + text.substr(first, second - first) : ""));
  change_newer_lesson();

  REQUIRE(run({"update", "--from", "../newer"}).status == 0);
  const Run list = run({"list", "--json"});
  CHECK(list.exercise(0)["id"] == "91_host/negate");
  CHECK(list.exercise(1)["id"] == (keeps_add_up ? "91_host/add_up" : "92_device/fill"));
  CHECK_THAT(read(listing), ContainsSubstring("time_limit = 20"));
}

TEST_CASE_METHOD(OutdatedCourse,
                 "update names a removed exercise, a deleted file and a broken list") {
  set_up(false);
  shell("rm -r ../newer/*/92_device lessons/91_host/predict.cpp");
  write(fs::path("../newer") / predict, "another program to try");
  write("lessons/91_host/lesson.toml", "[[broken");
  edit("../newer/lessons/91_host/lesson.toml", "points = 5", "points = 6");
  CHECK_THAT(run({"update", "--from", "../newer"}).out,
             ContainsSubstring("these exercises:\n  lessons/92_device/fill.cu\n") &&
                 ContainsSubstring("back:\n  lessons/91_host/predict.cpp\n") &&
                 ContainsSubstring("version: lesson.toml.new\n"));
  CHECK(read("lessons/91_host/lesson.toml") == "[[broken");
}

}  // namespace hostside::cli
