#include "common/tools/run/built_program.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "common/grading/file_list.hpp"
#include "common/support/error.hpp"
#include "common/support/terminal.hpp"
#include "common/tools/run/own_sources.hpp"
#include "common/tools/run/search_path.hpp"

namespace hostside::cli {
namespace {

fs::path executable_named(const std::string& name) {
  if (!contains(name, "/")) {
    if (const auto found = find_in_path(name)) return *found;
    throw SetupError(fmt::format("There is no program '{0}' in PATH.{1}", printable(name),
                                 fs::is_regular_file(name)
                                     ? " For the file in this folder, write ./" + printable(name)
                                     : ""));
  }
  if (!fs::exists(name)) throw SetupError(fmt::format("There is no file '{}'.", printable(name)));
  if (!fs::is_regular_file(name) || access(name.c_str(), X_OK) != 0) {
    throw SetupError(fmt::format("'{}' is not a program.{}", printable(name),
                                 is_source_file_name(name) ? " hostside run compiles it." : ""));
  }
  return name;
}

/// The frames of one file are resolved together, since a launch is recognised by two in a row.
std::vector<KernelLine> lines_of_frames(const CallStack& frames, const fs::path& links) {
  std::vector<KernelLine> lines;
  for (auto frame = frames.begin(); frame != frames.end();) {
    const std::uintptr_t file = *frame >> file_list::address_bits;
    CallStack addresses;
    for (; frame != frames.end() && *frame >> file_list::address_bits == file; ++frame) {
      addresses.push_back(*frame - (file << file_list::address_bits));
    }
    std::error_code gone;
    const fs::path path = fs::canonical(links / std::to_string(file), gone);
    if (!gone) std::ranges::move(resolve_frames(addresses, path), std::back_inserter(lines));
  }
  return lines;
}

}  // namespace

BuiltProgram::BuiltProgram(const Recipe& recipe, const std::string& name, Backend backend,
                           fs::path scratch)
    : list_(std::move(scratch)), program_{executable_named(name)} {
  for (const char* folder : {file_list::all, file_list::with_hooks, file_list::without_hooks}) {
    fs::create_directory(list_ / folder);
  }
  const fs::path links = list_ / file_list::all;
  fs::create_symlink(fs::absolute(program_.executable), links / "0");

  // LD_PRELOAD cannot hold a path with a space, so the library is found by its name. Its folder
  // also has the C++ library that the simulator needs, which may be newer than the program's.
  const std::string libraries = recipe.simulator_dir.parent_path() / "lib";
  const std::string others = backend_environment(recipe, backend)["LD_LIBRARY_PATH"].value_or("");
  const char* preloaded = std::getenv("LD_PRELOAD");
  program_.environment = {
      {file_list::folder_variable, list_},
      {"LD_LIBRARY_PATH", others.empty() ? libraries : libraries + ':' + others},
      {"LD_PRELOAD",
       trim(fmt::format("{} libhostside_run_reporter.so", preloaded != nullptr ? preloaded : ""))}};
  program_.locate = [links, headers = recipe.source_dir](Note note) {
    if (!take_own_line(note, note.lines, headers)) {
      take_own_line(note, lines_of_frames(note.stack, links), headers);
    }
    return note;
  };
}

void BuiltProgram::tell_what_was_not_checked() const {
  Strings files;
  for (const auto& link : fs::directory_iterator(list_ / file_list::without_hooks)) {
    files.push_back(as_seen_from_here(fs::read_symlink(link)));
  }
  std::ranges::sort(files);
  if (!files.empty()) {
    const std::string why = wrap(
        "That code was built without the options that let the simulator watch host code. So it may "
        "read a result too early, change a "
        "buffer too early or race with another thread, and get no error. ./course run adds those "
        "options, and so does CMake's hostside_check(). They also add -g and nvcc's -lineinfo, "
        "which give line numbers.",
        "  ", Style::of_stderr().width);
    tell(fmt::format("NOT CHECKED: the host's loads and stores in {}\n  {}", join(files, ", "),
                     trim(why)));
  } else if (fs::is_empty(list_ / file_list::with_hooks)) {
    tell(fmt::format("NOT CHECKED: {} did not use the simulator's GPU.",
                     as_seen_from_here(program_.executable)));
  }
}

}  // namespace hostside::cli
