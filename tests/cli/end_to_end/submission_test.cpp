#include "common/tools/submission/submission.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "common/tools/submission/likeness.hpp"
#include "common/tools/teacher/class_export.hpp"
#include "tests/cli/end_to_end/handed_in_files.hpp"

namespace hostside::cli {
namespace {

/// A submission of add_up, in the folder "in".
struct OneSubmission : HandedInFiles {
  const Recipe recipe = parse_recipe(read("build/recipe.json"));

  /// Each file holds its own name.
  void add(const Strings& files) const {
    for (const std::string& file : files) write("in/" + file, file);
  }
  void start_again() const {
    fs::remove_all(path("in"));
    fs::create_directory(path("in"));
  }
  Submission submission() const {
    return read_submission(recipe, {load_exercises(recipe.source_dir).front()}, path("in"));
  }
  Answer answer() const { return submission().answers.front().answer; }
  std::string remarks() const { return join(submission().remarks, "\n"); }
};

}  // namespace

TEST_CASE_METHOD(OneSubmission, "an answer is found under the names that people give it") {
  for (const char* name :
       {"add_up.cpp", "ADD_UP.CPP", "add_up (1).cpp", "add_up(2).cpp", "add_up-1.cpp",
        "add_up 2.cpp", "add_up - Copy (2).cpp", "add_up.cpp.txt", "add_up.cpp (1).txt",
        "add_up.cpp.cpp", "Solutions/add_up.cpp", "solutions/91_host/add_up.cpp",
        "tests/add_up.cpp", "studenta_101_9101_add_up.cpp", "studentb_LATE_107_9107_add_up-1.cpp",
        "Student C_102_assignsubmission_file_add_up.cpp"}) {
    start_again();
    add({name});
    CHECK(answer().source == name);
    CHECK(remarks().empty());
  }
}

TEST_CASE_METHOD(OneSubmission, "a file that may be an answer is listed if it is not graded") {
  for (const char* name : {"addup.cpp", "add_up_v2.cpp", "add_up.cu", "add_up.txt", "main.cpp",
                           "hw1.rar", "hw1.pdf", "negate.cpp"}) {
    start_again();
    add({name});
    CHECK(answer().problem == Answer::Problem::missing);
    CHECK_THAT(remarks(), ContainsSubstring(name));
  }
  start_again();
  CHECK(remarks().empty());
  add({"negate.cpp", "README.md", "main.cpp", "report.pdf", "add_up_v2.cpp"});
  write("in/add_up.cpp", starter);
  CHECK_THAT(remarks(), Catch::Matchers::EndsWith(": add_up_v2.cpp, main.cpp, report.pdf."));
  write("in/add_up.cpp", right);
  CHECK_THAT(remarks(), Catch::Matchers::EndsWith(": add_up_v2.cpp."));
}

TEST_CASE_METHOD(OneSubmission, "of several answers the best placed is graded, and others listed") {
  const Strings best_first = {"a/lessons/91_host/add_up.cpp",
                              "91_host/add_up.cpp",
                              "b/91_HOST/add_up.cpp",
                              "add_up (10).cpp",
                              "add_up (2).cpp",
                              "add_up.cpp",
                              "first try/add_up.cpp",
                              "second try/add_up.cpp"};
  add(best_first);
  for (const std::string& file : best_first) {
    CHECK(answer().source == file);
    CHECK(contains(remarks(), "Graded: " + file + ". Not graded: ") == (file != best_first.back()));
    fs::remove(path("in/" + file));
  }
}

TEST_CASE_METHOD(OneSubmission, "in a clone, an edited copy wins over the starter and the rest") {
  fs::create_directories(path("in/clone"));
  for (const char* part : {"lessons", "solutions", "tests"}) {
    fs::copy(path(part), path("in/clone") / part, fs::copy_options::recursive);
  }
  add({"clone/build/verify/91_host/add_up.cpp", "clone/.course/backups/add_up.cpp",
       "clone/tests/bench/add_up.cpp", "__MACOSX/add_up.cpp"});
  CHECK(answer().source == starter);
  CHECK(remarks().empty());

  // This is how another release's starter may look after a save on Windows.
  write(fs::path("in/clone") / add_up, "// Other words.\r\n" + replace_all(starter, "\n", "\r\n"));
  write("in/clone/Solutions/add_up (1).cpp", right);
  write("in/backup/of/it/add_up.cpp", right);
  write("in/add_up.cpp", "");
  write("in/clone/lessons/91_host/add_up.new.cpp", starter);
  CHECK(answer().source == right);
  CHECK(remarks().empty());
}

TEST_CASE_METHOD(OneSubmission, "only an ordinary, small file inside a submission is read") {
  const fs::path file = path("in/add_up.cpp");
  write("outside/91_host/add_up.cpp", "someone else's");
  start_again();
  fs::create_directory_symlink(path("outside"), path("in/lessons"));
  fs::create_directory_symlink(path("in"), path("in/loop"));
  add({"1/2/3/4/5/6/7/8/9/10/11/12/13/add_up.cpp"});
  CHECK(answer().problem == Answer::Problem::missing);
  CHECK_THAT(remarks(),
             ContainsSubstring("lessons, loop") && ContainsSubstring("13 was not opened"));

  const auto refused_as = [&](Answer::Problem problem) {
    CHECK(answer().problem == problem);
    CHECK(answer().source.empty());
    fs::remove(file);
  };
  fs::create_symlink(path("outside/91_host/add_up.cpp"), file);
  refused_as(Answer::Problem::link);
  REQUIRE(mkfifo(file.c_str(), 0600) == 0);
  refused_as(Answer::Problem::unreadable);
  write_file(file, std::string(largest_submitted_file, ' '));
  CHECK(answer().problem == Answer::Problem::none);
  fs::resize_file(file, largest_submitted_file + 1);
  refused_as(Answer::Problem::too_large);
}

TEST_CASE_METHOD(OneSubmission, "a student's ZIP file is opened within the limits") {
  write("packed/QQ/add_up.cpp", right);
  zip("packed", "one/hw1.zip");
  zip("one", "two/outer.zip");
  const std::string bytes = read("one/hw1.zip");
  const auto hand_in = [&](const std::string& archive) {
    write("in/hw1.zip", archive);
    const Submission found = submission();
    return (found.answers[0].answer.source == right ? "graded" : "") + join(found.remarks, "\n");
  };
  CHECK(hand_in(bytes) == "graded");
  CHECK(hand_in(replace_all(bytes, "QQ/", "\xD1\xA7/")) == "graded");  // GBK, as Windows writes it
  CHECK(hand_in(replace_all(bytes, "QQ/", "QQ\\")) == "graded");
  CHECK(hand_in(read("two/outer.zip")) == "graded");
  zip("two", "three.zip");
  CHECK_THAT(hand_in(read("three.zip")), ContainsSubstring("inside 2 other ZIP files"));
  CHECK_THAT(hand_in(replace_all(bytes, "QQ/", "../")), ContainsSubstring("leaves its folder"));
  CHECK_THAT(hand_in("not a ZIP file"), ContainsSubstring("hw1.zip was not opened: it is damaged"));

  write("packed/large", std::string(2 * mebibyte, ' '));
  zip("packed", "large.zip");
  CHECK(UnpackedZip(recipe, path("large.zip"), 3 * mebibyte).problem().empty());
  CHECK(UnpackedZip(recipe, path("large.zip"), mebibyte).problem() == "it holds more than 1 MiB");

  fs::create_directory_symlink("QQ", path("packed/link"));
  zip("packed", "link.zip");
  CHECK_THAT(hand_in(read("link.zip")), ContainsSubstring("it holds a link"));

  for (std::size_t i = 0; i < SubmittedFiles::most_zips; ++i)
    write(fmt::format("in/a{}.zip", i), "");
  CHECK_THAT(hand_in(bytes), ContainsSubstring("hw1.zip was not opened: the submission has more"));
  CHECK(fs::is_empty(path("build/scratch")));
}

TEST_CASE_METHOD(OneSubmission, "each entry of an export goes to its student") {
  add({"studenta_101_9101_a.cpp", "studenta_101_9102_b_1_2_c.cpp", "studenta_102_9103_a.cpp",
       "student_b_LATE_107_9107_a-1.cpp", "Student C_103_assignsubmission_file_a.cpp",
       "Student C_103_assignsubmission_onlinetext_/onlinetext.html", "group_1_2_x/a.cpp",
       "studentd.zip", "notes.txt", ".DS_Store", ".._assignsubmission_file_a.cpp", "...zip"});
  const ClassExport exported(recipe, path("in"), {});
  Strings students;
  for (const auto& [student, entries] : exported.roll().entries_by_student) {
    students.push_back(fmt::format("{}: {}", student, entries.size()));
  }
  CHECK(students == Strings{"Student C_103: 2", "group_1_2_x: 1", "student_b_107: 1",
                            "studenta_101: 2", "studenta_102: 1", "studentd: 1"});
  CHECK(exported.roll().strays == Strings{"...zip", ".._assignsubmission_file_a.cpp", "notes.txt"});
}

TEST_CASE("a copy of the solution is told from a short answer that happens to equal it") {
  const std::string comment = "  // Push, not set: the caller's context must come back.\n";
  const Versions brief{"void f() {\n  // TODO\n}\n", "void f() {\n" + comment + "  push();\n}\n"};
  CHECK(copies_solution(brief.solution, brief));
  CHECK(copies_solution("// Student A\r\n" + replace_all(brief.solution, "  ", "\t"), brief));
  CHECK(copies_solution("#ifdef STARTER\n#else\npush();\n#endif\n", brief));
  CHECK_FALSE(copies_solution(replace_all(brief.solution, comment, ""), brief));
  CHECK_FALSE(copies_solution(brief.starter, brief));

  std::string code;
  for (int i = 0; i < 30; ++i) code += fmt::format("total += values[{}];\n", i);
  const Versions lengthy{"", comment + code};
  CHECK(copies_solution(code, lengthy));
  CHECK_FALSE(copies_solution(replace_all(code, "total", "sum"), lengthy));
}

}  // namespace hostside::cli
