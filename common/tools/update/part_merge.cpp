#include "common/tools/update/part_merge.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "common/support/toml_table.hpp"

namespace hostside::cli {
namespace {

using PartText = std::optional<std::string>;

/// A text, cut into named parts. What stands before the first name has the name "".
struct TextParts {
  Strings order;
  std::map<std::string, std::string> texts;

  PartText find(const std::string& name) const {
    return texts.contains(name) ? PartText(texts.at(name)) : std::nullopt;
  }
};

/// The name of each part, by the index of its first line.
using PartStarts = std::map<std::size_t, std::string>;

TextParts cut_into_parts(const Strings& lines, const PartStarts& starts) {
  TextParts parts{.order = {""}, .texts = {{"", ""}}};
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (starts.contains(i)) {
      std::string name = starts.at(i);
      while (parts.texts.contains(name)) name += ' ';  // two sections may share a heading
      parts.order.push_back(name);
    }
    parts.texts[parts.order.back()] += lines[i] + '\n';
  }
  // Adding a part also adds an empty line to the part before it, which is no change to that part.
  for (auto& [name, text] : parts.texts) {
    while (text.ends_with("\n\n")) text.pop_back();
  }
  return parts;
}

/// The course's order, unless you have changed the order. An added part follows the same part as
/// before.
Strings merged_part_order(const Strings& yours, const Strings& older, const Strings& newer) {
  const auto shared = [](Strings names, const Strings& others) {
    std::erase_if(names, [&](const std::string& name) { return !has(others, name); });
    return names;
  };
  const bool is_reordered = shared(yours, older) != shared(older, yours);
  Strings order = is_reordered ? yours : newer;
  auto place = order.begin();
  for (const std::string& name : is_reordered ? newer : yours) {
    const auto found = std::ranges::find(order, name);
    place = (found != order.end() ? found : order.insert(place, name)) + 1;
  }
  return order;
}

struct ContestedPart {
  std::string name;
  PartText yours;
  PartText older;
  PartText newer;
};

/// `decide` gives the text of a part that both sides changed.
std::string merge_named_parts(const TextParts& yours, const TextParts& older,
                              const TextParts& newer, std::string_view separator,
                              const std::function<PartText(const ContestedPart&)>& decide) {
  Strings texts;
  for (const std::string& name : merged_part_order(yours.order, older.order, newer.order)) {
    const ContestedPart part{name, yours.find(name), older.find(name), newer.find(name)};
    PartText text = part.yours;
    if (part.yours == part.older) {
      text = part.newer;
    } else if (part.newer != part.older && part.newer != part.yours) {
      text = decide(part);
    }
    if (text && !text->empty()) texts.push_back(*text);
  }
  return join(texts, separator);
}

/// A comment belongs to the line below it.
std::size_t start_with_comments(const Strings& lines, const toml::node& node) {
  std::size_t index = node.source().begin.line - 1;
  while (index > 0 && lines.at(index - 1).starts_with('#')) --index;
  return index;
}

TextParts exercise_parts(const std::string& text) {
  const toml::table document = toml::parse(text);
  const Strings lines = split_lines(text);
  PartStarts starts;
  if (const toml::array* const exercises = document["exercise"].as_array()) {
    for (const toml::node& entry : *exercises) {
      starts[start_with_comments(lines, entry)] = entry.at_path("file").value_or(std::string());
    }
  }
  return cut_into_parts(lines, starts);
}

/// `text` is one [[exercise]], or the lesson's own keys.
TextParts key_parts(const std::string& text) {
  const toml::table document = toml::parse(text);
  const toml::table* const exercise = document["exercise"][0].as_table();
  const Strings lines = split_lines(text);
  PartStarts starts;
  for (const auto& [key, value] : exercise != nullptr ? *exercise : document) {
    starts[start_with_comments(lines, value)] = key.str();
  }
  return cut_into_parts(lines, starts);
}

TextParts section_parts(const std::string& text) {
  const Strings lines = split_lines(text);
  PartStarts starts;
  bool in_code = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].starts_with("```")) in_code = !in_code;
    if (!in_code && lines[i].starts_with("## ")) starts[i] = lines[i].substr(3);
  }
  return cut_into_parts(lines, starts);
}

}  // namespace

std::optional<MergedText> merge_exercise_list(const ThreeTexts& texts) try {
  MergedText merged;
  const auto merge_exercise = [&](const ContestedPart& exercise) -> PartText {
    // An exercise stays out if you took it out. It cannot stay in if the course removed its tests.
    if (!exercise.yours || !exercise.newer) {
      if (exercise.yours) merged.conflicts.push_back(exercise.name + ", which was removed");
      return std::nullopt;
    }
    const std::string owner = exercise.name.empty() ? "the lesson" : exercise.name;
    return merge_named_parts(
        key_parts(*exercise.yours), key_parts(exercise.older.value_or("")),
        key_parts(*exercise.newer), "", [&](const ContestedPart& key) {
          merged.conflicts.push_back((key.name.empty() ? "comment" : key.name) + " of " + owner);
          return key.yours;
        });
  };
  const TextParts older = exercise_parts(texts.older);
  const TextParts newer = exercise_parts(texts.newer.empty() ? older.texts.at("") : texts.newer);
  merged.text = merge_named_parts(exercise_parts(texts.yours), older, newer, "\n", merge_exercise);
  exercise_parts(merged.text);  // throws if an unusual layout was cut in the wrong place
  return merged;
} catch (const toml::parse_error&) {
  return std::nullopt;
}

MergedText merge_sections(const ThreeTexts& texts, const fs::path& scratch) {
  MergedText merged;
  const auto merge_section = [&](const ContestedPart& section) -> PartText {
    if (section.yours && section.older && section.newer) {
      PartText text = merge_lines({*section.yours, *section.older, *section.newer}, scratch);
      if (text) return text;
    }
    merged.conflicts.push_back(section.name.empty() ? "the start of the page"
                                                    : "section \"" + trim(section.name) + '"');
    return section.yours;
  };
  merged.text = merge_named_parts(section_parts(texts.yours), section_parts(texts.older),
                                  section_parts(texts.newer), "\n", merge_section);
  return merged;
}

}  // namespace hostside::cli
