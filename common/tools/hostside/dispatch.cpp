#include "common/tools/hostside/dispatch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/support/arguments.hpp"
#include "common/support/error.hpp"
#include "common/support/reaper.hpp"
#include "common/tools/hostside/installed_recipe.hpp"

namespace hostside::cli {
namespace {

/// Only `exec` is not also a command of ./course.
std::string_view summary_of(std::string_view name) {
  return name == "exec" ? "Run a CUDA program that is already built" : summary_of_command(name);
}

}  // namespace

int dispatch_installed(int argc, char** argv, std::initializer_list<NamedCommand> own) {
  std::string overview = "Checks a CUDA program on a strict software GPU.\n";
  for (const NamedCommand& command : own) {
    overview += fmt::format("\n  {:<12}{}", command.name, summary_of(command.name));
  }
  Arguments before_command("hostside", overview, {argv + 1, argv + argc});
  before_command.take_options_only_at_start();
  const Strings words = before_command.parse("COMMAND [ARGS...]");

  const std::string name = lowercase(words.front());
  const auto* const command = std::ranges::find(own, name, &NamedCommand::name);
  if (command == own.end()) {
    throw SetupError(
        fmt::format("There is no command '{}'. hostside --help lists them.", printable(name)));
  }
  Arguments arguments("hostside " + name, std::string(summary_of(name)),
                      {words.begin() + 1, words.end()});
  const Reaper reaper;
  return command->function(load_installed_recipe(), arguments);
}

}  // namespace hostside::cli
