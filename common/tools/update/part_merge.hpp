#pragma once

#include "common/support/text.hpp"
#include "common/tools/update/text_merge.hpp"

/// Merges the two files that a teacher adds to. A merge by lines would fail whenever the teacher
/// and the course both change the end of the file, so these go by named parts.
namespace hostside::cli {

struct MergedText {
  std::string text;
  Strings conflicts;  ///< the parts that both sides changed
};

/// A lesson.toml, by exercise and by key. `older` is empty if it is not known, and `newer` is empty
/// if the lesson was removed. Nothing if a text is not a valid list of exercises.
std::optional<MergedText> merge_exercise_list(const ThreeTexts& texts);

/// A Markdown page, by section.
MergedText merge_sections(const ThreeTexts& texts, const fs::path& scratch);

}  // namespace hostside::cli
