#include "tests/cli/end_to_end/fixture_course.hpp"

namespace hostside::cli {

TEST_CASE_METHOD(FixtureCourse, "alone, it grades up to the first failure and says where to go") {
  solve(add_up);
  const Run first = run({});
  CHECK(first.status == 1);
  CHECK_THAT(first.out, ContainsSubstring("PASSED 91_host/add_up") &&
                            ContainsSubstring("FAILED 91_host/negate") &&
                            ContainsSubstring("Lesson: lessons/91_host/README.md") &&
                            ContainsSubstring("Edit:   lessons/91_host/negate.cpp"));
  CHECK_THAT(run({}).out, !ContainsSubstring("add_up"));

  solve(negate);
  fs::remove_all(path("lessons/92_device"));
  const Run last = run({});
  CHECK(last.status == 0);
  CHECK_THAT(last.out, ContainsSubstring("passed all 2 exercises"));
}

TEST_CASE_METHOD(FixtureCourse, "an exercise that the student has gone past comes at the end") {
  // As after an update that added add_up, in a lesson that the student has left.
  solve("lessons/92_device/fill.cu");
  REQUIRE(run({"grade", "negate,fill"}).status == 1);
  CHECK_THAT(run({}).out, ContainsSubstring("Edit:   lessons/91_host/negate.cpp"));
  CHECK_THAT(run({"hint"}).out, ContainsSubstring("91_host/negate"));

  // A drill that they have tried comes first. A hunt does not.
  REQUIRE(run({"grade", "add_up"}).status == 1);
  CHECK_THAT(run({}).out, ContainsSubstring("Edit:   lessons/91_host/add_up.cpp"));
  edit("lessons/91_host/lesson.toml", "points = 5", "points = 5\nkind = \"hunt\"");
  CHECK_THAT(run({}).out, ContainsSubstring("Edit:   lessons/91_host/negate.cpp"));

  solve(negate);
  CHECK_THAT(run({}).out, ContainsSubstring("Exercise 1 of 3, a hunt"));
}

TEST_CASE_METHOD(FixtureCourse, "a pass goes stale when its file changes") {
  use_own_cache();
  solve(add_up);
  REQUIRE(run({"grade", "add_up"}).status == 0);
  fs::remove_all(path("build/modules"));
  CHECK(run({"list", "--json"}).exercise()["points"] == 5);

  edit(add_up, "+=", "-=");
  CHECK(run({"list", "--json"}).exercise()["status"] == "not_graded");
  CHECK_THAT(run({"list"}).out, ContainsSubstring("changed     0/5   drill   add_up"));
  CHECK_FALSE(fs::exists(path("build/modules")));
  CHECK_THAT(run({}).out, ContainsSubstring("FAILED 91_host/add_up"));
}

TEST_CASE_METHOD(FixtureCourse, "damaged progress is set aside") {
  const std::string damaged =
      GENERATE("", R"({"version": 1, "exerc)", "[]", R"({"version": 1, "exercises": []})",
               R"({"version": 1, "exercises": {"a": {"id": 3}}})");
  write(".course/progress.json", damaged);
  solve(negate);
  const Run result = run({"grade", "negate"});
  CHECK(result.status == 0);
  CHECK_THAT(result.err, ContainsSubstring("damaged"));
  CHECK(read(".course/progress.json.damaged") == damaged);
  CHECK(run({"list", "negate", "--json"}).exercise()["status"] == "passed");
}

TEST_CASE_METHOD(FixtureCourse, "progress from a newer course is left alone") {
  const std::string newer = R"({"version": 2, "lessons": []})";
  write(".course/progress.json", newer);
  solve(negate);
  const Run result = run({"grade", "negate"});
  CHECK(result.status == 0);
  CHECK_THAT(result.err, ContainsSubstring("newer version of the course"));
  CHECK(read(".course/progress.json") == newer);
}

TEST_CASE_METHOD(FixtureCourse, "progress and backups in format 1 open whole") {
  // The first release wrote these files. They must never be made again by a later one.
  fs::copy(CHECKOUT_DIR "/tests/cli/stored/format_1", path(".course"), fs::copy_options::recursive);
  const nlohmann::json stored = nlohmann::json::parse(read(".course/progress.json"));
  const std::string backup = read(".course/backups/91_host/add_up.1.cpp");
  solve(add_up);

  const Run listed = run({"list", "--json"});
  CHECK(listed.err.empty());
  for (const std::size_t index : {0, 1}) {
    nlohmann::json entry = stored["exercises"].at(listed.exercise(index)["id"].get<std::string>());
    entry.erase("hash");
    CHECK(listed.exercise(index) == entry);
  }
  CHECK(listed.exercise(0)["status"] == "passed");
  CHECK(listed.exercise(1)["findings"].size() == 1);
  CHECK_THAT(run({"hint", "negate"}).out, ContainsSubstring("Hint 3 of 3"));
  CHECK(nlohmann::json::parse(read(".course/progress.json"))["exercises"] == stored["exercises"]);

  REQUIRE(run({"reset", "add_up", "--yes"}).status == 0);
  CHECK(read(".course/backups/91_host/add_up.1.cpp") == backup);
  CHECK(read(".course/backups/91_host/add_up.2.cpp") == read("solutions/91_host/add_up.cpp"));
}

TEST_CASE_METHOD(FixtureCourse, "a kill or a full disk at any write loses no answer or progress") {
  const std::string fault = GENERATE("kill", "full");
  const std::string starter = read(add_up);
  solve(negate);
  REQUIRE(run({"grade", "negate"}).status == 0);
  for (const Strings& arguments :
       {Strings{"reset", "add_up", "--yes"}, Strings{"hint"}, Strings{"grade", "negate"}}) {
    int step = 0;
    for (bool finished = false; !finished;) {
      CAPTURE(fault, arguments, ++step);
      write(add_up, "my work");
      fs::remove_all(path(".course/backups"));
      finished = run_with_fault(arguments, fault, step);
      if (read(add_up) != "my work") {
        CHECK(read(add_up) == starter);
        CHECK(read(".course/backups/91_host/add_up.1.cpp") == "my work");
      }
      const Run listed = run({"list", "negate", "--json"});
      CHECK(listed.err.empty());
      CHECK(listed.exercise()["status"] == "passed");
    }
    CHECK(step > 2);
  }
}

TEST_CASE_METHOD(FixtureCourse, "resets at once keep the answer, and hints at once keep the pass") {
  solve(negate);
  REQUIRE(run({"grade", "negate"}).status == 0);
  write(add_up, "my work");
  shell(
      "for i in 1 2 3; do build/bin/course RESET Add_Up --yes & build/bin/course hint & done; "
      "wait");
  CHECK(read(".course/backups/91_host/add_up.1.cpp") == "my work");
  CHECK(run({"list", "negate", "--json"}).exercise()["status"] == "passed");
}

TEST_CASE_METHOD(FixtureCourse, "HOSTSIDE_STATE_DIR moves the progress") {
  solve(negate);
  environment["HOSTSIDE_STATE_DIR"] = "elsewhere";
  CHECK(run({"grade", "negate"}).status == 0);
  CHECK(nlohmann::json::parse(read("elsewhere/progress.json"))["version"] == 1);
  CHECK_FALSE(fs::exists(path(".course")));

  environment["HOSTSIDE_STATE_DIR"] = "elsewhere/progress.json/not a folder";
  const Run unsaved = run({"grade", "negate"});
  CHECK(unsaved.status == 0);
  CHECK_THAT(unsaved.err, ContainsSubstring("Progress will not be saved"));
}

}  // namespace hostside::cli
