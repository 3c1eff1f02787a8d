#include "common/cli/output/exercise_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/cli/output/link.hpp"
#include "common/course/lesson_pages.hpp"

namespace hostside::cli {
namespace {

std::string standing_column(const Standing& standing, const Style& style) {
  const auto column = [&](Colour colour, std::string_view word) {
    return style.paint(colour, fmt::format("{:<11}", word));
  };
  const Status status = standing.score.status;
  if (standing.changed) return column(Colour::yellow, "changed");
  if (status == Status::not_graded) return column(Colour::faint, "to do");
  return column(status == Status::passed ? Colour::green : Colour::red,
                replace_all(name_of(status), "_", " "));
}

/// Adds as much of a title as there is room for, at `column`.
std::string with_title(const std::string& start, std::size_t column, const std::string& title,
                       const Style& style) {
  constexpr std::size_t margins = 6;  // the list's indent, and the mark of a cut
  constexpr std::size_t least = 12;
  const std::string gap(column - columns_of(start), ' ');
  if (!style.on_screen) return start + gap + title;
  if (style.width < column + margins + least) return start;
  return start + gap + shorten(title, style.width - column - margins);
}

}  // namespace

std::string exercise_heading(const Recipe& recipe, const Exercises& exercises, std::size_t index,
                             const Style& style) {
  const Exercise& exercise = exercises[index];
  const std::string title = fmt::format(
      "Exercise {} of {}{}: {}", index + 1, exercises.size(),
      exercise.kind == Exercise::Kind::drill ? "" : fmt::format(", a {}", name_of(exercise.kind)),
      exercise.title);
  std::string text;
  for (const std::string& line : split_lines(wrap(title, "", style.width))) {
    text += style.paint(Colour::bold, line) + '\n';
  }
  return fmt::format("{}  Lesson: {}\n  Edit:   {}\n", text,
                     link_to(recipe, page_of(recipe.source_dir, exercise), 0, style),
                     link_to(recipe, exercise.student_file(), 0, style));
}

std::string hints_text(const Exercise& exercise, std::size_t count, const Style& style) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string heading = fmt::format("Hint {} of {}", i + 1, exercise.hints.size());
    text += fmt::format("\n{}\n{}", style.paint(Colour::yellow, heading),
                        wrap(trim(exercise.hints[i]), "  ", style.width));
  }
  return text;
}

std::string lesson_heading(const Exercise& exercise, const Style& style) {
  return with_title(style.paint(Colour::bold, exercise.lesson), exercise.lesson.size() + 2,
                    exercise.lesson_title, style);
}

std::string exercise_row(const Exercises& exercises, std::size_t index, const Standing& standing,
                         const Style& style) {
  std::size_t name_width = 0;
  for (const Exercise& other : exercises) name_width = std::max(name_width, other.name().size());
  const std::string points = fmt::format("{}/{}", standing.score.points, standing.score.max_points);
  const std::string start = fmt::format("{} {:<5} {:<7} ", standing_column(standing, style), points,
                                        name_of(exercises[index].kind));
  return with_title(start + exercises[index].name(), columns_of(start) + name_width + 2,
                    exercises[index].title, style);
}

}  // namespace hostside::cli
