#include "common/book/site.hpp"

#include <cstdlib>

#include "common/book/contents.hpp"
#include "common/book/doxygen_input.hpp"
#include "common/book/navigation.hpp"
#include "common/book/search_index.hpp"
#include "common/support/error.hpp"
#include "common/support/terminal.hpp"
#include "common/support/watchdog.hpp"

namespace hostside::book {
namespace {

/// The theme's style sheet, or "".
std::string theme_style() {
  const char* const folder = std::getenv("HOSTSIDE_THEME");
  if (folder == nullptr || std::string_view(folder) == "none") {
    tell("Building without the theme, doxygen-awesome-css. docs/book.md says how to get it.");
    return "";
  }
  return read_file(fs::path(folder) / "doxygen-awesome.css");
}

Strings run_doxygen(const fs::path& root, const fs::path& work, bool has_theme) {
  // Through a link, so that no path in the Doxyfile can have a space or a quote in it.
  fs::create_directory_symlink(root, work / "project");
  const std::string path = book_tool("dot").parent_path().string() + ":/usr/bin:/bin";
  const Outcome outcome = run_program(
      {.arguments = {book_tool("doxygen"), "project/docs/Doxyfile"},
       // The theme has a dark mode of its own, and asks for Doxygen's to be off.
       .environment = {{"COLOUR_STYLE", has_theme ? "LIGHT" : "AUTO_LIGHT"}, {"PATH", path}},
       .folder = work});
  if (!outcome.succeeded()) throw SetupError("Doxygen failed:\n" + outcome.output);
  return split_lines(outcome.output);
}

}  // namespace

Strings build_site(const fs::path& root, const fs::path& folder) {
  fs::create_directories(folder);
  const FileLock lock(folder / ".lock");
  const ScratchFolder work(folder);
  const fs::path site = work.path() / "html";

  const std::vector<Part> parts = load_contents(root);
  const std::string theme = theme_style();
  write_file(site / "theme.css", theme);
  write_doxygen_input(root, work.path(), all_pages(parts));
  Strings warnings = run_doxygen(root, work.path(), !theme.empty());
  add_navigation(site, parts);
  write_search_index(site, all_pages(parts));

  fs::remove_all(folder / "html");
  fs::rename(site, folder / "html");
  return warnings;
}

}  // namespace hostside::book
