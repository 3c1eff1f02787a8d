// Each check of the book must notice its fault, in a small project made for the purpose.

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "common/book/checks.hpp"
#include "common/book/contents.hpp"
#include "common/book/site.hpp"

namespace hostside::book {
namespace {

using Catch::Matchers::ContainsSubstring;

struct Project {
  Project() {
    recipe.source_dir = root;
    recipe.build_dir = root / "build";
    fs::create_directories(root / "docs");
  }

  void write(const fs::path& path, std::string_view text) const { write_file(root / path, text); }

  Document page(const std::string& markdown, const fs::path& path = "docs/page.md") const {
    write(path, "# 10. A page\n\n" + markdown);
    return load_document(root, path);
  }

  Recipe recipe = load_recipe();
  ScratchFolder scratch{recipe.scratch_dir()};
  fs::path root = scratch.path() / "a project";
};

std::string fenced(const std::string& info, const std::string& text) {
  return "```" + info + '\n' + text + "\n```\n";
}

/// `expected` is a part of the one fault, or empty where there must be none.
void check_faults(const Strings& faults, const std::string& expected) {
  CAPTURE(faults, expected);
  REQUIRE(faults.size() == (expected.empty() ? 0 : 1));
  if (!expected.empty()) CHECK_THAT(faults[0], ContainsSubstring(expected));
}

TEST_CASE_METHOD(Project, "code on a page is code that is compiled") {
  const std::string code =
      "#include \"tests/used.hpp\"\nint one = 1; // a\nf(\"x y\",\n 1'000);\nend();";
  for (const char* file : {"tests/a.cpp", "tests/b.cpp", "tests/used.hpp", "tests/unused.hpp"}) {
    write(file, code);
  }
  write("build/compile_commands.json", R"("file": ")" + (root / "tests/a.cpp").string() + '"');
  const std::string cases[][3] = {
      {"cpp file=tests/a.cpp", "int one=1; /* other words */ f(\"x y\", 1'000);", ""},
      {"cpp file=tests/a.cpp", "int one = 1;\n// ... and later\nend();", ""},
      {"cpp file=tests/used.hpp", "end();", ""},
      {"cpp file=tests/a.cpp", "int one = 2;", "page.md:3: this code is not in tests/a.cpp"},
      {"cpp file=tests/a.cpp", "nt one = 1;", "is not in"},
      {"cpp file=tests/a.cpp", "f(\"xy\",", "is not in"},
      {"cpp file=tests/a.cpp", "int one = 1; end();", "is not in"},
      {"cpp file=tests/a.cpp", "end(); /* ... */ int one", "is not in"},
      {"cpp file=tests/a.cpp", "// ...", "is not in"},
      {"cpp file=tests/b.cpp", "end();", "compiles no"},
      {"cpp file=tests/unused.hpp", "end();", "compiles no"},
      {"cpp file=lessons/a.cpp", "end();", "students change"},
      {"cpp", "end();", "must name its source"},
      {"CUDA", "end();", "must name its source"},
      {"", "end();", "name its language"},
      {"text outptu", "1", "`outptu` is not one of"},
      {"text", "1", ""}};
  for (const auto& [info, text, fault] : cases) {
    CAPTURE(info, text);
    check_faults(code_faults(recipe, page(fenced(info, text))), fault);
  }
  check_faults(code_faults(recipe, page(fenced("text", "1"), "lessons/a.md")), "must be marked");

  write("tests/book/snippets/library.cu", code);
  write("common/a.hpp", "///     end();\n///\n///     other();\nclass A;\n");
  check_faults(header_comment_faults(root, "common/a.hpp"), "a.hpp:4: the example");
  write("common/a.hpp", "/// @throws A if a, or B.\n/// @throws A, or B.\n");
  check_faults(header_comment_faults(root, "common/a.hpp"), "a.hpp:2: Doxygen takes the comma");
}

TEST_CASE_METHOD(Project, "output on a page is what the command prints") {
  write("build/bin/course",
        "#!/bin/sh\necho \"$*\"\necho 'at 0x7f0000000001 it'\necho ends\n"
        "echo finding >&2\n[ \"$4\" != crash ] || exit 139");
  fs::permissions(root / "build/bin/course", fs::perms::owner_all);
  write("lessons/01_a/lesson.toml",
        "title = 'A'\n[[exercise]]\nfile = 'a.cpp'\ntitle = 'A'\npoints = 1\nhints = ['B']");
  const std::string rest = "\nat 0x55aaaaaaaaaa it\nends";
  const std::string cases[][3] = {
      {"text output", "run --backend sim a.cu" + rest, ""},
      {"text output", "run --backend sim a.cu", "prints something else"},
      {"text output=\"./course run crash\"", "run --backend sim crash" + rest, "status 139"},
      {"text output=ls", "a", "must be the output of a ./course command"},
      {"text excerpt", "run --back...\nfinding\nit ends", ""},
      {"text excerpt", "ends\nrun", "does not print \"run\""},
      {"text excerpt=\"./course grade 1\"", "the student's", ""}};
  for (const auto& [info, text, fault] : cases) {
    CAPTURE(info, text);
    const Document shown = page(fenced("sh", "./course run a.cu  # why") + fenced(info, text));
    check_faults(output_faults(recipe, shown, Commands::of_the_project), fault);
  }
  const Document lesson = page(fenced("text excerpt=\"./course grade 1\"", "the student's"));
  check_faults(output_faults(recipe, lesson, Commands::of_the_lessons), "does not print");
}

/// Has a stand-in for ./course, which logs its words and ends with the status that they name.
struct LessonProject : Project {
  LessonProject() {
    for (const char* program : {"course", "build/bin/course"}) {
      write(program, R"sh(#!/bin/sh
for word; do
  printf '[%s]' "$word"
  case $word in status=*) status=${word#*=} ;; write=*) echo new >>"${word#*=}" ;; esac
done >>build/log
echo >>build/log
echo "${0#"$PWD"/} sees GPUs: ${CUDA_VISIBLE_DEVICES-all}."
echo x >>"$HOSTSIDE_STATE_DIR.count"
echo "command $(wc -l <"$HOSTSIDE_STATE_DIR.count")"
exit "${status:-0}"
)sh");
      fs::permissions(root / program, fs::perms::owner_all);
    }
    write("lessons/01_a/lesson.toml", R"(title = "A"
[[exercise]]
file = "hunt.cu"
title = "B"
kind = "hunt"
points = 1
hints = ["C"]
[[exercise]]
file = "tool.cu"
title = "D"
kind = "project"
points = 1
hints = ["E"]
)");
    for (const char* file : {"hunt.cu", "tool.cu"}) write(fs::path("lessons/01_a") / file, "");
  }

  Strings faults_of(const std::string& markdown, Commands which = Commands::of_the_lessons) const {
    write("build/log", "");
    return output_faults(recipe, page(markdown, "lessons/01_a/README.md"), which);
  }

  std::string log() const { return read_file(root / "build/log"); }
};

TEST_CASE_METHOD(LessonProject, "each line that a lesson shows runs once, in order") {
  const std::string lesson = fenced("sh", "./course hint\n\n./course list  # why") +
                             fenced("text excerpt", "command 2") +
                             fenced("text excerpt", "build/bin/course") +
                             fenced("sh", "./course hint") + fenced("text excerpt", "command 3");
  // Twice, because each page starts with a new state folder.
  check_faults(faults_of(lesson), "");
  check_faults(faults_of(lesson), "");
  CHECK(log() == "[hint]\n[list]\n[hint]\n");

  check_faults(faults_of(lesson, Commands::of_the_project), "");
  check_faults(output_faults(recipe, page(fenced("sh", "ls")), Commands::of_the_lessons), "");
  CHECK(log().empty());
}

TEST_CASE_METHOD(LessonProject,
                 "a lesson's commands run with no GPU, terminal or written project") {
  const std::string cases[][2] = {
      {"", "[--backend][sim]"},
      {R"(run a -- 'x * (1 > y)' "a \"b\" #\n" c\ d '' e#f)",
       R"([run][--backend][sim][a][--][x * (1 > y)][a "b" #\n][c d][][e#f])"},
      {"run a --backend gpu -- 10", "[run][a][--backend][sim][--][10]"},
      {"grade 1 --backend=gpu", "[grade][1][--backend=sim]"},
      {"run a --backend gpu -- PHOTO.pgm", "[run][a][--backend][sim][--help][--][PHOTO.pgm]"},
      {"run a -- WORD", "[run][--backend][sim][a][--][WORD]"},
      {"shell -- hostside exec --backend gpu a", "[shell][--][hostside][exec][--backend][sim][a]"},
      {"bench 5 --backend gpu", "[bench][5][--backend][gpu]"},
      {"solution hunt", "[solution][--yes][hunt]"},
      {"reset hunt --yes", "[reset][hunt][--yes][--help]"},
      {"profile --calibrate a", "[profile][--calibrate][a][--help]"},
      {"timeline lessons/01_a/tool.cu", "[timeline][solutions/01_a/tool.cu]"},
      {"timeline lessons/01_a/hunt.cu", "[timeline][lessons/01_a/hunt.cu]"}};
  for (const auto& [shown, run] : cases) {
    check_faults(faults_of(fenced("sh", "./course " + shown)), "");
    CHECK(log() == run + '\n');
  }
  check_faults(faults_of(fenced("sh", "./course bench --backend gpu") +
                         fenced("text excerpt", "sees GPUs: .") + fenced("sh", "./course shell") +
                         fenced("text excerpt", "./course sees")),
               "");
}

TEST_CASE_METHOD(LessonProject, "a lesson's command that does not work is a fault") {
  const std::string not_a_command = "README.md:5: this must be one ./course command";
  const std::string cases[][2] = {
      {"nvcc a.cu", not_a_command},
      {"./course list | less", not_a_command},
      {"./course run a >b", not_a_command},
      {"./course run \"$HOME\"", not_a_command},
      {"./course run 'a", not_a_command},
      {"./course run \\", not_a_command},
      {"./course run a -- lessons/gone.pgm", "no lessons/gone.pgm"},
      {"./course grade status=1", ""},
      {"./course grade status=2", "README.md:5: `./course grade"},
      {"./course hint status=1", "ends with status 1"},
      {"./course run status=3", ""},
      {"./course run status=1", "ends with status 1"},
      {"./course run lessons/01_a/hunt.cu status=1", ""},
      {"./course run lessons/01_a/hunt.cu status=2", "status 2"},
      {"./course run lessons/01_a/tool.cu status=1", "status 1"},
      {"./course shell -- nvcc status=1", "ends with status 1"},
      {"./course run write=build/a.pgm", ""},
      {"./course run write=a.pgm", "a.pgm was written"},
      {"./course run write=lessons/01_a/hunt.cu", "hunt.cu was written"}};
  for (const auto& [line, fault] : cases) {
    CAPTURE(line);
    fs::last_write_time(root / "lessons/01_a/hunt.cu", {});
    check_faults(faults_of(fenced("sh", "./course list\n" + line + "\n./course list")), fault);
  }
  const std::string quote = fenced("text excerpt", "command 1");
  check_faults(faults_of(fenced("sh", "./course run status=1") + quote), "");
  check_faults(faults_of(fenced("sh", "./course run status=2") + quote), "ends with status 2");
}

TEST_CASE_METHOD(Project, "links lead somewhere, on GitHub and in the site") {
  page("## `cuInit`, again?\n\n## `cuInit`, again?", "docs/a b/README.md");
  const std::string on_github[][2] = {
      {"[a](a%20b#cuinit-again-1) [b](/docs/a%20b/README.md) [c](#10-a-page)", ""},
      {"[a](https://example.com/a#b) `[b](none.md)`", ""},
      {"text\n\n[a](none.md)", "page.md:5: none.md is not in the repository"},
      {"[a](../../a%20project)", "is not in the repository"},
      {"[a](a%20b#cuinit-again-2)", "names no heading"},
      {"[a](http://example.com)", "well-formed"},
      {"![a](https://example.com/a.png)", "another host"}};
  for (const auto& [markdown, fault] : on_github) {
    check_faults(markdown_link_faults(root, page(markdown)), fault);
  }

  write("site/b.html", R"(<h2 id="there">)");
  const std::string in_the_site[][2] = {
      {R"(<a href="b.html#there"> <a href="https://example.com">)", ""},
      {R"(<a href="b.html#gone">)", "names no anchor"},
      {R"(<img src="gone.svg">)", "is not in the site"},
      {R"(<a href="../docs/page.md">)", "is not in the site"},
      {R"(<script src="https://example.com/a.js">)", "another host"},
      {R"(<style>@import url("https://example.com/a.css"))", "another host"}};
  for (const auto& [html, fault] : in_the_site) {
    write("site/a.html", html);
    check_faults(site_link_faults(root / "site"), fault);
  }
}

TEST_CASE_METHOD(Project, "the site has every page and each solution, and no student's answer") {
  const fs::path real = load_recipe().source_dir;
  fs::copy(real / "docs/book", root / "docs/book");
  fs::copy(real / "docs/Doxyfile", root / "docs");
  write("common/cuda/a.hpp", "/// @file\n\n/// @param wrong A mistake.\nvoid f(int right);\n");
  page("", "README.md");
  page(R"(Doxygen would read @file, \n, #x and <!-- a --><b>*/</b>.)", "docs/new/@a_b.md");
  // The section that ./course new writes.
  std::string exercise = read_file(real / "common/tools/templates/exercise/README.md.in");
  const std::map<std::string, std::string> blanks{
      {"@TITLE@", "Do it"}, {"@FILE@", "a.cpp"}, {"@LESSON@", "01_a"}, {"@NAME@", "a"}};
  for (const auto& [blank, value] : blanks) exercise = replace_all(exercise, blank, value);
  page(exercise + "## Recap", "lessons/01_a/README.md");
  write("lessons/01_a/lesson.toml",
        "title = 'A'\n[[exercise]]\nfile = 'a.cpp'\ntitle = 'A'\npoints = 1\nhints = ['<nudge>']");
  write("lessons/01_a/a.cpp", "students_answer();\n");
  write("solutions/01_a/a.cpp", "#ifdef STARTER\nthe_gap();\n#else\nthe_solution();\n#endif\n");

  const std::string warnings = join(build_site(root, root / "build/docs"), "\n");
  CHECK_THAT(warnings, ContainsSubstring("wrong"));
  const auto built = [&](const char* file) { return read_file(root / "build/docs/html" / file); };
  const std::string lesson = built("lessons-01-a.html");
  CHECK_THAT(lesson, ContainsSubstring("<title>10. A page"));
  const std::string section(between(lesson, R"(id="do-it")", R"(id="recap")"));
  CHECK_THAT(section, ContainsSubstring("<details><summary>Hint 1</summary><p>&lt;nudge&gt;"));
  CHECK_THAT(section, ContainsSubstring("the_solution") && !ContainsSubstring("the_gap"));
  CHECK_THAT(lesson, ContainsSubstring(R"(rel="prev" href="index.html")") &&
                         ContainsSubstring(R"(rel="next" href="docs-new--a-b.html")"));
  CHECK_THAT(built("source-lessons-01-a-a-cpp.html"),
             ContainsSubstring("the_gap") && !ContainsSubstring("students_answer"));
  CHECK_THAT(built("search-index.js"), ContainsSubstring(R"(read @file, \\n, #x and */.)") &&
                                           !ContainsSubstring("the_solution"));

  page("No command here.", "lessons/01_a/README.md");
  CHECK_THROWS_WITH(build_site(root, root / "build/docs"),
                    ContainsSubstring("hints have no place"));
  CHECK(built("lessons-01-a.html") == lesson);
}

}  // namespace
}  // namespace hostside::book
