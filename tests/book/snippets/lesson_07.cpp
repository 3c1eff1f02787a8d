// Lesson 07.

#include <cstddef>

#include "tests/book/snippets/snippet.hpp"

namespace snippets::lesson_07 {

struct Settings {
  float level;
};

auto make_brighten(const Settings* settings) {
  return [=](float pixel) { return pixel * settings->level; };
}

TEST_CASE("07: a lambda that captures a pointer by value reads the object when it runs") {
  Settings settings{2};
  const auto brighten = make_brighten(&settings);
  settings.level = 3;
  CHECK(brighten(1) == 3);
}

struct Brush {
  char shape;
  float width;
  short colour;
};

TEST_CASE("07: a struct has padding between its members and at its end") {
  CHECK(offsetof(Brush, width) == 4);
  CHECK(offsetof(Brush, colour) == 8);
  CHECK(sizeof(Brush) == 12);
}

}  // namespace snippets::lesson_07
