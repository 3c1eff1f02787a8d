#include <list>

#include "tests/cli/end_to_end/fixture_course.hpp"

namespace hostside::cli {

TEST_CASE_METHOD(FixtureCourse, "the JSON has exactly the documented shape") {
  answer_with("if (count == 1) return 8;");
  solve(negate);
  write_script("cmake", "echo '[1/2] Building CXX object a.o'; echo '[2/2] Linking a'");
  const Run result = run({"grade", "91", "--json"});
  CHECK(result.json() == nlohmann::json::parse(R"({"version": 1, "backend": "sim", "exercises": [
    {"id": "91_host/add_up", "file": "lessons/91_host/add_up.cpp", "status": "failed",
     "points": 3, "max_points": 5, "findings": [{"rule": "wrong-sum", "message": "gave 8, not 7",
                                                "file": "lessons/91_host/add_up.cpp", "line": 2}]},
    {"id": "91_host/negate", "file": "lessons/91_host/negate.cpp", "status": "passed",
     "points": 1, "max_points": 1, "findings": []}]})"));
  CHECK(result.err == "Building the simulator and 1 grader...\n");
  CHECK(run({"list", "91", "--json"}).json() == result.json());
}

TEST_CASE_METHOD(FixtureCourse, "the first failure is told in full, and the others in a line") {
  answer_with("if (count < 2) return 8;");
  const Run result = run({"grade", "host"});
  CHECK(result.out ==
        "FAILED 91_host/add_up: adds no values\n"
        "  lessons/91_host/add_up.cpp:2  gave 8, not 0\n"
        "  Every value counts once.\n"
        "  Read: lessons/91_host/README.md#sums-and-int     Replay: ./course grade 91_host/add_up "
        "--seed 1\n"
        "  Also failed: adds one value  (line 2: gave 8, not 7)\n"
        "\n"
        "FAILED 91_host/negate  (line 2: did not turn 3 into -3)\n"
        "\n"
        "0 of 2 exercises passed, 1 of 6 points.\n");
  CHECK(result.err.empty());
  CHECK_THAT(read("cmake.log"), Catch::Matchers::EndsWith("--target simulator grader_91_host\n"));
}

TEST_CASE_METHOD(FixtureCourse, "a passing exercise shows its warning, and keeps its points") {
  const std::string fill = "lessons/92_device/fill.cu";
  write(fill, R"(__global__ void number(int* values) { values[threadIdx.x] = threadIdx.x; }
void fill(int* values, int count) {
  cudaMemset(values, 1000, sizeof(int));
  number<<<1, count>>>(values);
}
)");
  const Run warned = run({"grade", "fill"});
  CHECK(warned.status == 0);
  CHECK_THAT(warned.out,
             ContainsSubstring("PASSED 92_device/fill") && ContainsSubstring("Warning, line 3:"));
  CHECK(run({"list", "fill", "--json"}).exercise()["points"] == 2);

  edit(fill, "1000", "0");
  const Run clean = run({"grade", "fill"});
  CHECK(clean.status == 0);
  CHECK_THAT(clean.out, !ContainsSubstring("Warning"));
}

TEST_CASE_METHOD(FixtureCourse, "every form of WHAT finds its exercises") {
  const auto count = [&](const std::string& what) {
    return run({"list", what, "--json"}).json()["exercises"].size();
  };
  for (const std::string& what :
       Strings{"91_host/negate", "NEGATE", "negate.cpp", negate, path(negate)}) {
    CHECK(count(what) == 1);
    CHECK(run({"list", what, "--json"}).exercise()["id"] == "91_host/negate");
  }
  for (const char* what : {"91", "Host", "91_host", "lessons/91_host/"}) CHECK(count(what) == 2);
  CHECK(count("all") == 3);
}

TEST_CASE_METHOD(FixtureCourse, "wrong usage exits 2, with a message on stderr") {
  const auto [arguments, message] = GENERATE(table<Strings, std::string>({
      {Strings{"grade", "negat"}, "Did you mean 91_host/negate?"},
      {Strings{"grde"}, "Did you mean grade?"},
      {Strings{"grade", "--backend", "cpu"}, "cpu"},
      {Strings{"grade", "--seed", "-1"}, "whole number"},
      {Strings{"verify", "--seeds", "0"}, "whole number"},
      {Strings{"grade", "--from", "nowhere"}, "nowhere"},
      {Strings{"grade", "--from", "lessons", "--solutions"}, "cannot be used with"},
      {Strings{"list", "--solutions"}, "--solutions"},
      {Strings{"list", "91", "92"}, "'92' was not expected"},
      {Strings{"grade", "--seed"}, "--seed needs a value"},
      {Strings{"--seed", "x", "grade"}, "whole number"},
  }));
  const Run result = run(arguments);
  CHECK(result.status == 2);
  CHECK(result.out.empty());
  CHECK_THAT(result.err, ContainsSubstring(message));
}

TEST_CASE_METHOD(FixtureCourse, "--yes and --help work anywhere") {
  CHECK(run({"--yes", "list"}).status == 0);
  CHECK(run({"list", "--yes"}).status == 0);
  CHECK_THAT(run({"grade", "--help"}).out, ContainsSubstring("--skip-tag TAG"));
  CHECK_THAT(run({"--help"}).out, ContainsSubstring("gradebook"));
  CHECK(run({"gradebook", "-h"}).status == 0);
}

TEST_CASE_METHOD(FixtureCourse, "--seed and --backend may stand before the command") {
  const std::string after = run({"grade", "add_up", "--json", "--seed", "2"}).out;
  CHECK(run({"--seed", "2", "grade", "add_up", "--json"}).out == after);
  CHECK(run({"--backend=SIM", "--seed=2", "grade", "add_up", "--json"}).out == after);
  CHECK(run({"--backend", "sim", "list"}).status == 0);
}

TEST_CASE_METHOD(FixtureCourse, "the other commands are built only when one is used") {
  run({"grade", "add_up"});
  run({"hint"});
  CHECK_THAT(read("cmake.log"), !ContainsSubstring("course_tools"));
  CHECK(run({"starters"}).status == 0);
  CHECK_THAT(read("cmake.log"), ContainsSubstring("--target course_tools"));

  write_script("cmake", "echo 'error: oops'; exit 1");
  CHECK_THAT(run({"starters"}).err, ContainsSubstring("oops"));
  CHECK_THAT(run({"update", "--from", "nowhere"}).err, ContainsSubstring("no file or folder"));
}

TEST_CASE_METHOD(FixtureCourse, "the other commands are built again only after a change") {
  const auto asks_for_a_build = [&] {
    write("cmake.log", "");
    CHECK(run({"starters"}).status == 0);
    return contains(read("cmake.log"), "course_tools");
  };
  // Without the script's mark, nothing is known about the sources.
  CHECK(asks_for_a_build());
  CHECK(asks_for_a_build());

  const fs::path mark = path("build/.built");
  write("build/.built", "");
  CHECK(asks_for_a_build());
  CHECK_FALSE(asks_for_a_build());
  fs::last_write_time(mark, fs::last_write_time(mark) + std::chrono::seconds(1));
  CHECK(asks_for_a_build());

  // A build that failed is tried again.
  fs::last_write_time(mark, fs::last_write_time(mark) + std::chrono::seconds(1));
  write_script("cmake", "exit 1");
  CHECK(run({"starters"}).status == 2);
  CHECK(run({"starters"}).status == 2);
}

TEST_CASE_METHOD(FixtureCourse, "a seed repeats, and the default is 1") {
  const std::string first = run({"grade", "add_up", "--json"}).out;
  CHECK(run({"grade", "add_up", "--json", "--seed", "1"}).out == first);
  CHECK(run({"grade", "add_up", "--json", "--seed", "2"}).out != first);
}

TEST_CASE_METHOD(FixtureCourse, "--from and --solutions leave progress alone") {
  const std::string folder = GENERATE("hand in/lessons", "hand in");
  write(folder + "/91_host/add_up.cpp", read("solutions/91_host/add_up.cpp"));
  write("hand in/tests/lessons/91_host/add_up/adapter.hpp", "#error only answers are taken");

  const Run result = run({"grade", "host", "--from", "hand in", "--json"});
  CHECK(result.exercise(0)["status"] == "passed");
  CHECK(result.exercise(1)["findings"][0]["rule"] == "missing-file");
  CHECK(result.status == 1);
  CHECK(run({"grade", "host", "--solutions"}).status == 0);
  CHECK_FALSE(fs::exists(path(".course")));
}

TEST_CASE_METHOD(FixtureCourse, "--skip-tag says what it left out, and finishes nothing") {
  solve(add_up);
  const Run result = run({"grade", "--skip-tag", "managed", "host"});
  CHECK(result.status == 0);
  CHECK_THAT(result.out, ContainsSubstring("NOT GRADED 91_host/negate") &&
                             ContainsSubstring("1 test left out"));
  CHECK(run({"grade", "negate", "--skip-tag", "managed", "--json"}).exercise()["points"] == 0);
  CHECK(run({"list", "--json"}).exercise()["status"] == "not_graded");
}

TEST_CASE_METHOD(FixtureCourse, "a module is compiled once, and again when a header changes") {
  use_own_cache();
  const auto modules = [&] {
    std::map<fs::path, fs::file_time_type> found;
    for (const auto& entry : fs::recursive_directory_iterator(path("build/modules"))) {
      if (entry.path().extension() == ".so") found[entry.path()] = entry.last_write_time();
    }
    return found;
  };
  write("lessons/91_host/outer.hpp", "#include \"inner/sign.hpp\"\n");
  write("lessons/91_host/inner/sign.hpp", "constexpr int sign = -1;\n");
  write(negate, "#include \"outer.hpp\"\nint negate(int value) { return sign * value; }\n");
  CHECK(run({"grade", "negate"}).status == 0);
  const auto first = modules();
  CHECK(first.size() == 2);
  CHECK(run({"grade", "negate"}).status == 0);
  CHECK((modules() == first));

  edit("lessons/91_host/inner/sign.hpp", "-1", "+1");
  CHECK(run({"grade", "negate"}).status == 1);
}

TEST_CASE_METHOD(FixtureCourse, "a course that has moved compiles nothing again") {
  use_own_cache();
  answer_with("*static_cast<volatile int*>(nullptr) = 1;");
  const std::string before = run({"grade", "add_up"}).out;
  CHECK_THAT(before, ContainsSubstring("add_up.cpp:3  crashed"));
  const std::string list_objects = "find build/modules -name '*.o' -printf '%p %T@\\n' | sort";
  const std::string objects = shell(list_objects);

  const std::string in_moved = "cd ../moved; ";
  shell("cp -a . ../moved; rm -r lessons; " + in_moved +
        "sed -i 's|/my course|/moved|g' build/recipe.json");
  CHECK(shell(in_moved + "build/bin/course grade add_up || true") == before);
  CHECK(shell(in_moved + list_objects) == objects);
}

TEST_CASE_METHOD(FixtureCourse, "several commands at once share the cache and the progress") {
  use_own_cache();
  solve(add_up);
  solve(negate);
  std::list<Child> commands;
  for (const char* what : {"add_up", "negate", "add_up", "negate"}) {
    commands.emplace_back(command({"grade", what}, ""));
  }
  for (Child& child : commands) {
    while (!child.has_ended()) child.read(std::chrono::milliseconds(20));
    CHECK(child.finish().exit_status == 0);
  }
  CHECK_THAT(run({"list", "host"}).out, ContainsSubstring("2 of 2 exercises passed"));
}

}  // namespace hostside::cli
