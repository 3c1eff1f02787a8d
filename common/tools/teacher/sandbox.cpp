#include "common/tools/teacher/sandbox.hpp"

#include <unistd.h>

#include <map>

#include "common/support/error.hpp"
#include "common/support/watchdog.hpp"

namespace hostside::cli {
namespace {

enum class Mount { readable, hidden };
using Mounts = std::map<fs::path, Mount>;  ///< so a folder comes before what is in it

Mounts plan_mounts(const Paths& readable, const Paths& hidden) {
  Mounts mounts;
  for (const fs::path& path : readable) {
    std::error_code missing;
    const fs::path real = fs::canonical(path, missing);
    if (missing || real == "/") continue;
    for (const fs::path& name : {path.lexically_normal(), real}) {
      mounts.emplace(name, Mount::readable);
      for (const fs::path& secret : hidden) {
        const fs::path inside = fs::canonical(secret, missing).lexically_relative(real);
        if (missing || *inside.begin() == "..") continue;
        mounts[inside == "." ? name : name / inside] = Mount::hidden;
      }
    }
  }
  return mounts;
}

/// What `path` would be with no mount of its own.
Mount inherited_mount(const Mounts& mounts, fs::path path) {
  while (path.has_relative_path()) {
    path = path.parent_path();
    if (const auto found = mounts.find(path); found != mounts.end()) return found->second;
  }
  return Mount::hidden;
}

Environment bare_environment(const fs::path& home) {
  Environment environment = {{"HOME", home}, {"TMPDIR", home}};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string name(text.substr(0, text.find('=')));
    if (name != "PATH" && name != "LD_LIBRARY_PATH") environment.emplace(name, std::nullopt);
  }
  return environment;
}

}  // namespace

Paths tools_of(const Recipe& recipe) {
  Paths paths = {
      "/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"};
  paths.insert(paths.end(), {this_program(), recipe.build_dir / "recipe.json", recipe.simulator_dir,
                             recipe.grader_dir});
  for (const Strings& command : {recipe.compile_cpp, recipe.compile_cu, recipe.libraries}) {
    for (const std::string& word : command) {
      if (word.starts_with("-I")) paths.push_back(fs::path(word.substr(2)) / "common");
      if (word.starts_with('/')) paths.emplace_back(word);
    }
  }
  // A compiler at PREFIX/bin/NAME needs the rest of PREFIX.
  for (const fs::path compiler : {recipe.compile_cpp.front(), recipe.compile_cu.front()}) {
    paths.push_back(compiler.parent_path().parent_path());
    paths.push_back(fs::weakly_canonical(compiler).parent_path().parent_path());
  }
  // The graders' libraries come from the same places as ours.
  for (const std::string& mapping : split_lines(read_file("/proc/self/maps"))) {
    if (!contains(mapping, "/lib") || !contains(mapping, ".so")) continue;
    const fs::path library = mapping.substr(mapping.find('/'));
    if (library != this_program()) paths.push_back(library.parent_path());
  }
  return paths;
}

Sandbox::Sandbox(const Recipe& recipe, SandboxUse use, const Paths& readable, const Paths& hidden) {
  if (use == SandboxUse::off) {
    why_off_ = "--sandbox is off";
    return;
  }
  // Without --unshare-user, --unshare-all would go on if it could not make that namespace.
  arguments_ = split(
      "bwrap --disable-userns --unshare-all --unshare-user --cap-drop ALL "
      "--die-with-parent --new-session --proc /proc --dev /dev",
      ' ');
  const Mounts mounts = plan_mounts(readable, hidden);
  read_only_mounts_ = {"/dev", "/"};
  for (const auto& [path, mount] : mounts) {
    if (mount == inherited_mount(mounts, path)) continue;
    if (mount == Mount::readable) {
      append(arguments_, {"--ro-bind", path, path});
    } else if (fs::is_regular_file(path)) {
      append(arguments_, {"--ro-bind", "/dev/null", path});
    } else {
      append(arguments_, {"--tmpfs", path});
      read_only_mounts_.push_back(path);
    }
  }

  const ScratchFolder scratch(recipe.scratch_dir());
  if (try_out(scratch.path()).empty()) return;
  std::erase(arguments_, "--disable-userns");  // new in bubblewrap 0.8
  why_off_ = try_out(scratch.path());
  if (why_off_.empty()) return;
  arguments_.clear();
  if (use == SandboxUse::required) {
    throw SetupError("Nothing was graded: --sandbox is required, and " + why_off_ + '.');
  }
}

Command Sandbox::confine(const Strings& arguments, const fs::path& folder) const {
  Command command{arguments_, bare_environment(folder), folder};
  if (is_on()) {
    append(command.arguments, {"--bind", folder, folder, "--chdir", folder});
    for (const std::string& path : read_only_mounts_) {
      append(command.arguments, {"--remount-ro", path});
    }
  }
  append(command.arguments, arguments);
  return command;
}

std::string Sandbox::try_out(const fs::path& folder) const {
  try {
    const Outcome outcome = run_program(
        confine({this_program(), "grade-confined-answer", "--help"}, folder), {.seconds = 30});
    if (outcome.succeeded()) return {};
    return "bubblewrap does not work here (" + printable(shorten(trim(outcome.output), 300)) + ')';
  } catch (const SetupError&) {
    return "bubblewrap (bwrap) is not installed";
  }
}

}  // namespace hostside::cli
