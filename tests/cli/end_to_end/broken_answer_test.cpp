#include "tests/cli/end_to_end/fixture_course.hpp"

namespace hostside::cli {

TEST_CASE_METHOD(FixtureCourse,
                 "a broken answer gets a verdict at its line, and spares the others") {
  const auto [statement, header, status,
              rule] = GENERATE(table<std::string, std::string, std::string, std::string>({
      {"undeclared();", "stdlib.h", "build_error", "build-error"},
      {"assert(undeclared);", "assert.h", "build_error", "build-error"},
      {"std::unique_ptr<int> p = std::make_unique<int>(1, 2);", "memory", "build_error",
       "build-error"},
      {"void nowhere(); nowhere();", "stdlib.h", "build_error", "build-error"},
      {"*static_cast<volatile int*>(nullptr) = 1;", "stdlib.h", "crashed", "crash"},
      {"assert(count < 0);", "assert.h", "crashed", "crash"},
      {"for (volatile bool on = true; on;) {}", "stdlib.h", "timeout", "timeout"},
      {"for (;;) pause();", "unistd.h", "timeout", "timeout"},
      {R"(for (;;) printf("%999d \xff\n", count);)", "stdio.h", "timeout", "endless-output"},
      {"for (;;) memset(new char[1 << 20], 1, 1 << 20);", "string.h", "crashed", "memory-limit"},
      {"exit(0);", "stdlib.h", "crashed", "early-exit"},
      {"_exit(0);", "unistd.h", "crashed", "early-exit"},
  }));
  CAPTURE(statement);
  if (rule == "timeout") set_time_limit("1");
  answer_with(statement, header);
  solve(negate);

  const Run result = run({"grade", "host", "--json"});
  CHECK(result.exercise()["status"] == status);
  CHECK(result.exercise()["points"] == 0);
  CHECK(result.cause()["rule"] == rule);
  CHECK(result.cause()["file"] == add_up);
  CHECK(result.cause()["line"] == 3);
  CHECK(result.exercise(1)["status"] == "passed");
  CHECK(result.status == 1);
}

TEST_CASE_METHOD(FixtureCourse, "a time-out ends the exercise, and later tests earn nothing") {
  set_time_limit("1");
  answer_with("while (count == 0) pause();", "unistd.h");
  CHECK_THAT(run({"grade", "add_up"}).out, ContainsSubstring("1 test not run after that"));
  CHECK(run({"list", "--json"}).exercise()["points"] == 1);
}

TEST_CASE_METHOD(FixtureCourse, "a changed name or signature is called that") {
  const std::string changed =
      GENERATE("int sum(const int* values", "int add_up(const long* values");
  solve(add_up);
  edit(add_up, "int add_up(const int* values", changed);
  const Run result = run({"grade", "add_up"});
  CHECK_THAT(result.out, ContainsSubstring("add_up.cpp:1  the grader cannot call your code"));
  CHECK_THAT(result.out, ContainsSubstring("names and signatures"));
}

TEST_CASE_METHOD(FixtureCourse, "a missing header is explained") {
  answer_with("std::mutex mutex;", "stdlib.h");
  CHECK_THAT(run({"grade", "add_up"}).out, ContainsSubstring("#include the header"));
}

TEST_CASE_METHOD(FixtureCourse, "an unclosed brace is not blamed on a signature") {
  answer_with("if (count > 0) {");
  const Run result = run({"grade", "add_up"});
  CHECK_THAT(result.out, ContainsSubstring("expected '}'"));
  CHECK_THAT(result.out, !ContainsSubstring("signature"));
}

TEST_CASE_METHOD(FixtureCourse, "what the answer printed is shown, made safe") {
  answer_with(R"(printf("so far \x1b[2J\xff\n"); return -1;)", "stdio.h");
  CHECK_THAT(run({"grade", "add_up"}).out, ContainsSubstring("| so far \uFFFD[2J\uFFFD\n"));
}

TEST_CASE_METHOD(FixtureCourse, "how an editor saved the file does not change its grade") {
  answer_with("abort();");
  const std::string plain = read(add_up);
  const nlohmann::json expected = run({"grade", "add_up", "--json"}).json();
  const auto commented = [&](const std::string& comment) {
    return replace_all(plain, "count) {", "count) {  // " + comment);
  };
  for (const std::string& saved : {
           "\xEF\xBB\xBF" + replace_all(plain, "\n", "\r\n"),
           replace_all(commented("求和，返回总数。"), "  ", "\t"),
           commented("\xC7\xF3\xBA\xCD\xE5\x5C"),  // GBK; the last byte is a backslash
           replace_all(commented("\xA6\xA8\xA5\x5C "), "\n", "\r\n"),  // Big5, likewise
       }) {
    CAPTURE(saved);
    write(add_up, saved);
    CHECK(run({"grade", "add_up", "--json"}).json() == expected);
    CHECK(read(add_up) == saved);
  }
}

TEST_CASE_METHOD(FixtureCourse, "nvcc takes such a file too, and a macro still runs on") {
  const std::string fill = "lessons/92_device/fill.cu";
  solve(fill);
  edit(fill, "count) {\n", "count) {\t// \xCF\xDF\xB3\xCC\xE5\x5C\r\n");
  write(fill, "\xEF\xBB\xBF#define GREETING /* 你好 */ 1 + 你\\\n  + 2\n" + read(fill));
  CHECK(run({"grade", "fill"}).status == 0);
}

TEST_CASE_METHOD(FixtureCourse, "a character that cannot be seen is named as the cause") {
  for (const auto& [statement, cause] : std::map<std::string, std::string>{
           {"int\u00A0unused = 0;", "a no-break space (U+00A0)"},
           {"\xA0 count += 0;", "a no-break space (U+00A0)"},
           {"count\u200B += 0;", "an invisible character (U+200B)"},
           {"count = count \u2013 0;", "a dash that is not a minus sign (U+2013)"},
           {"getenv(\u201CHOME\u201D);", "a curly quotation mark (U+201C)"},
           {"count += 0\uFF1B", "a symbol that only looks like C++ (U+FF1B)"},
           {"\u0441ount += 0;", "a Cyrillic letter that looks like a Latin one (U+0441)"}}) {
    answer_with(statement);
    CHECK_THAT(run({"grade", "add_up"}).out,
               ContainsSubstring("add_up.cpp:3  this line has " + cause) &&
                   ContainsSubstring("the compiler said: "));
  }
  answer_with("int \u0441\u0443\u043C\u043C\u0430 = nothing(\"\u00A0\");  // \u00A0");
  CHECK_THAT(run({"grade", "add_up", "--json"}).cause()["message"],
             Catch::Matchers::StartsWith("'nothing' was not declared"));

  edit("lessons/92_device/fill.cu", "  const int i", "\u00A0 const int i");
  CHECK_THAT(run({"grade", "fill"}).out, ContainsSubstring("fill.cu:2  this line has a no-break"));
}

TEST_CASE_METHOD(FixtureCourse, "UTF-16 and a deleted file are named as the cause") {
  write(add_up, std::string("\xFF\xFEi\0n\0t\0", 8));
  CHECK_THAT(run({"grade", "add_up"}).out, ContainsSubstring("saved as UTF-16"));

  fs::remove(path(add_up));
  const Run result = run({"grade", "add_up"});
  CHECK_THAT(result.out, ContainsSubstring(std::string(add_up) + "  this file does not exist"));
  CHECK_THAT(result.out, ContainsSubstring("./course reset 91_host/add_up"));
  CHECK(result.status == 1);
}

TEST_CASE_METHOD(FixtureCourse,
                 "a finding with no line points at the TODO, or at the first change") {
  CHECK(run({"grade", "negate", "--json"}).cause()["line"] == 2);
  write(negate, "int negate(int value) {\n  return value + 1;\n}\n");
  CHECK(run({"grade", "negate", "--json"}).cause()["line"] == 2);
}

TEST_CASE_METHOD(FixtureCourse,
                 "nvcc's errors and the simulator's findings name the student's line") {
  const std::string fill = "lessons/92_device/fill.cu";
  const Run starter = run({"grade", fill, "--json"});
  CHECK(starter.exercise()["status"] == "failed");
  CHECK(starter.cause()["line"] == 3);
  CHECK(run({"grade", fill, "--solutions"}).status == 0);

  edit(fill, "threadIdx", "thread_idx");
  CHECK_THAT(run({"grade", fill}).out,
             ContainsSubstring(fill + R"(:2  identifier "thread_idx" is undefined)"));

  write(fill, "void fill(int* values, int) {\n  values[0] = 0;\n}\n");
  const Run touched = run({"grade", fill, "--json"});
  CHECK(touched.cause()["rule"] == "host-touched-device-memory");
  CHECK(touched.cause()["line"] == 2);
}

TEST_CASE_METHOD(FixtureCourse, "a bug in the course is not the student's") {
  solve(add_up);
  SECTION("a solution that does not compile") {
    edit("solutions/91_host/add_up.cpp", "return total;", "return");
    const Run result = run({"grade", "add_up"});
    CHECK_THAT(result.out, ContainsSubstring("a bug in the course, not in your answer"));
    CHECK(result.status == 2);
  }
  SECTION("a grader that does not build") {
    write_script("cmake", "echo 'grader.cpp:1: error: oops'; exit 1");
    const Run result = run({"grade", "add_up", "--json"});
    CHECK_THAT(result.err, ContainsSubstring("oops") && ContainsSubstring("a bug in the course"));
    CHECK(result.out.empty());
    CHECK(result.status == 2);
  }
  CHECK(run({"list", "--json"}).exercise()["status"] == "not_graded");
}

}  // namespace hostside::cli
