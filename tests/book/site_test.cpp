// The site of a small course, whose one lesson has several pages.

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "common/book/checks.hpp"
#include "common/book/site.hpp"

namespace hostside::book {
namespace {

using Catch::Matchers::ContainsSubstring;

struct SmallSite {
  SmallSite() {
    fs::create_directories(root / "docs");
    fs::copy(recipe.source_dir / "docs/book", root / "docs/book");
    fs::copy(recipe.source_dir / "docs/Doxyfile", root / "docs");
    const std::string files[][2] = {
        {"common/cuda/a.hpp", "/// @file\n"},
        {"README.md",
         "# Start\n\nSee lesson\n06, and Lesson 06. Not lesson 07, lesson 061, `lesson 06`, "
         "[lesson 06](README.md) or [the starter](lessons/06_a/a.cpp).\n\n## Lesson 06\n"},
        {"lessons/06_a/README.md",
         "# 06. Launches\n\nA **grid** has blocks.\n\n## Predict\n\nBefore.\n\n<details>\n"
         "<summary>The output</summary>\n\n<details>inner_secret</details>\n\n### Why\n\n"
         "outer_secret\n\n</details>\n\nAfter.\n"},
        {"lessons/06_a/1-first.md", "# First idea\n"},
        {"lessons/06_a/2-second.md",
         "# Second idea\n\n## Try it\n\n```sh\n./course grade 06_a/a\n```\n\n## Recap\n"},
        {"lessons/06_a/lesson.toml",
         "title = 'A'\n[[exercise]]\nfile = 'a.cpp'\ntitle = 'Add <b>'\npoints = 1\n"
         "hints = ['hint_secret']"},
        {"lessons/06_a/a.cpp", ""},
        {"solutions/06_a/a.cpp", "#ifdef STARTER\ngap();\n#else\nsolution_secret();\n#endif\n"}};
    for (const auto& [path, text] : files) write_file(root / path, text);
    build_site(root, root / "build");
  }

  Recipe recipe = load_recipe();
  ScratchFolder scratch{recipe.scratch_dir()};
  fs::path root = scratch.path();
};

std::string built(const std::string& file) {
  static const SmallSite site;
  return read_file(site.root / "build/html" / file);
}

TEST_CASE("the table of contents has a lesson's pages under that lesson") {
  CHECK_THAT(built("lessons-06-a-2-second.html"),
             ContainsSubstring(
                 R"(<li><a href="lessons-06-a.html">06. Launches</a><ul class="pages">)"
                 R"(<li><a href="lessons-06-a-1-first.html">First idea</a></li>)"
                 R"(<li><a href="lessons-06-a-2-second.html" aria-current="page">Second idea</a>)"
                 R"(<ul class="outline"><li><a href="#try-it">)"));
  CHECK_THAT(built("lessons-06-a.html"), ContainsSubstring(">Second idea</a></li></ul></li>"));
  CHECK_THAT(built("index.html"), !ContainsSubstring("Second idea"));
}

TEST_CASE("the words 'lesson 06' link to the first page of that lesson") {
  const std::string link = R"(<a href="lessons-06-a.html" title="06. Launches">)";
  CHECK_THAT(built("index.html"),
             ContainsSubstring("See " + link + "lesson\n06</a>, and " + link +
                               "Lesson 06</a>. Not lesson 07, lesson 061, <code>lesson 06</code>, "
                               R"(<a href="index.html">lesson 06</a>)") &&
                 ContainsSubstring(R"(id="lesson-06">Lesson 06</h2>)"));
}

TEST_CASE("a starter links back to the page and the section of its exercise") {
  CHECK_THAT(built("source-lessons-06-a-a-cpp.html"),
             ContainsSubstring(R"(<a href="lessons-06-a-2-second.html#try-it">)"
                               "Back to the exercise: Add &lt;b&gt;</a>"));
}

TEST_CASE("the search index has nothing that is folded, and tells exercises from explanations") {
  const std::string index = built("search-index.js");
  CHECK_THAT(index, !ContainsSubstring("secret") && !ContainsSubstring("Why"));
  CHECK_THAT(index,
             ContainsSubstring(R"(kind:"lesson",page:"06. Launches",section:"",bold:"grid")"));
  CHECK_THAT(index, ContainsSubstring(R"(section:"Predict",bold:"",text:"Before. After.")"));
  CHECK_THAT(index,
             ContainsSubstring(R"(kind:"exercise",page:"06. Second idea",section:"Try it")"));
  CHECK_THAT(index, ContainsSubstring(R"(#recap",kind:"recap")"));
}

}  // namespace
}  // namespace hostside::book
