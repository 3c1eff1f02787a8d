#include "common/cli/watch/view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "common/cli/output/exercise_text.hpp"
#include "common/cli/output/link.hpp"
#include "common/cli/output/verdict_text.hpp"

namespace hostside::cli {
namespace {

using Mode = WatchState::Mode;

bool locale_is_utf8() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return contains(lowercase(value), "utf");
  }
  return false;
}

std::string repeated(std::string_view piece, std::size_t times) {
  return replace_all(std::string(times, '.'), ".", piece);
}

std::string progress_bar(const WatchState& state, const Style& style) {
  const std::size_t total = state.exercises.size();
  std::size_t passed = 0;
  for (std::size_t i = 0; i < total; ++i) passed += state.has_passed(i) ? 1 : 0;
  const std::string count = fmt::format("{}/{} passed", passed, total);
  constexpr std::size_t least_cells = 5;
  constexpr std::size_t most_cells = 60;
  if (style.width < count.size() + 3 + least_cells) return count + '\n';

  const std::size_t cells = std::min(most_cells, style.width - count.size() - 3);
  // The first pass shows, and only the last fills the bar.
  const std::size_t full = std::max<std::size_t>(cells * passed / total, passed > 0 ? 1 : 0);
  const bool blocks = locale_is_utf8();
  return fmt::format("[{}{}] {}\n", style.paint(Colour::green, repeated(blocks ? "█" : "#", full)),
                     style.paint(Colour::faint, repeated(blocks ? "·" : "-", cells - full)), count);
}

/// Each is a key, a space and its meaning. None is broken across lines.
std::string key_legend(const Strings& keys, const Style& style) {
  Strings lines = {""};
  for (const std::string& entry : keys) {
    if (!lines.back().empty() && columns_of(lines.back()) + 2 + entry.size() > style.width) {
      lines.emplace_back();
    }
    const std::size_t space = entry.find(' ');
    lines.back() +=
        fmt::format("{}{}:{}", lines.back().empty() ? "" : "  ",
                    style.paint(Colour::bold, entry.substr(0, space)), entry.substr(space + 1));
  }
  return join(lines, "\n") + '\n';
}

std::string status_text(const WatchState& state) {
  if (!state.activity.empty()) return state.activity;
  if (!state.trouble.empty()) return "Press g to try again.";
  return state.has_passed(state.current)
             ? "Done. Go to the next exercise, or keep experimenting here."
             : "Save the file to grade it again.";
}

std::string footer_of(const WatchState& state, const Style& style) {
  const std::string bar = progress_bar(state, style);
  const std::string name = state.exercises[state.current].name();
  const auto question = [&](const std::string& words) {
    return bar + wrap(words, "", style.width) + key_legend({"y yes", "n no"}, style);
  };
  switch (state.mode) {
    case Mode::list:
      return bar + key_legend({"Up/Down choose", "Enter open", "Esc back", "q quit"}, style);
    case Mode::solution:
      return bar + key_legend({state.has_passed(state.current) ? "n next" : "s skip", "Esc back",
                               "q quit"},
                              style);
    case Mode::ask_reset: return question(fmt::format("Start {} again? A backup is kept.", name));
    case Mode::ask_solution:
      return question(fmt::format("You have not passed {} yet. Show its solution?", name));
    case Mode::verdict: break;
  }
  const Strings keys =
      state.has_passed(state.current)
          ? Strings{"n next", "d solution", "l list", "r reset", "q quit"}
          : Strings{"h hint", "l list", "s skip", "r reset", "d solution", "q quit"};
  return bar + wrap(status_text(state), "", style.width) + key_legend(keys, style);
}

Page list_page(const WatchState& state, const Style& style) {
  Strings lines;
  Page page;
  for (std::size_t i = 0; i < state.exercises.size(); ++i) {
    if (i == 0 || state.exercises[i - 1].lesson != state.exercises[i].lesson) {
      lines.push_back(lesson_heading(state.exercises[i], style));
    }
    if (i == state.selected) page.focus = lines.size();
    lines.push_back((i == state.selected ? style.paint(Colour::bold, "> ") : "  ") +
                    exercise_row(state.exercises, i, state.standings[i], style));
  }
  page.body = join(lines, "\n") + '\n';
  return page;
}

}  // namespace

std::string verdict_body(const WatchState& state, const Style& style) {
  std::string text = exercise_heading(state.recipe, state.exercises, state.current, style);
  if (state.result) text += '\n' + first_cause_verdict(*state.result, state.recipe, style);
  if (!state.trouble.empty()) text += '\n' + wrap(printable(state.trouble), "", style.width);
  text += hints_text(state.exercises[state.current], state.hints_shown, style);
  if (!state.notices.empty()) text += '\n' + wrap(join(state.notices, "\n"), "", style.width);
  return text;
}

std::size_t first_line_of_verdict(const WatchState& state, const Style& style) {
  const std::string heading = exercise_heading(state.recipe, state.exercises, state.current, style);
  return split_lines(heading).size() + 1;
}

Page page_of(const WatchState& state, const Style& style) {
  Page page;
  if (state.mode == Mode::list) {
    page = list_page(state, style);
  } else {
    page.body = state.mode == Mode::solution ? state.solution : verdict_body(state, style);
  }
  page.footer = footer_of(state, style);
  return page;
}

}  // namespace hostside::cli
