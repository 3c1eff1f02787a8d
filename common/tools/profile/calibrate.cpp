#include "common/tools/profile/calibrate.hpp"

#include <fmt/format.h>

#include "common/support/error.hpp"
#include "common/support/terminal.hpp"
#include "common/support/watchdog.hpp"
#include "common/tools/estimate/card.hpp"
#include "common/tools/run/program.hpp"

namespace hostside::cli {

void calibrate(const Recipe& recipe, const fs::path& file) {
  if (!has_gpu(recipe)) {
    throw SetupError("--calibrate needs an NVIDIA GPU and its driver, and found none.");
  }
  const ScratchFolder scratch(recipe.scratch_dir());
  const fs::path source = scratch.path() / "calibration.cu";
  write_file(source, estimate::calibration_source());
  const Program program = build_program(recipe, {.files = {source}}, Backend::gpu);

  tell("Measuring. Keep the GPU and the processor free of other work meanwhile.");
  const Outcome outcome = run_program(
      {.arguments = {program.executable}, .environment = backend_environment(recipe, Backend::gpu)},
      {.seconds = 600});
  if (!outcome.succeeded()) {
    throw SetupError(printable(outcome.output) + "The calibration did not finish.");
  }
  const estimate::Card card = estimate::parse_card(outcome.output, "The calibration's output");
  write_file(fs::absolute(file), outcome.output);
  print(fmt::format("Measured {}. To estimate times for this card, use profile --card {}\n",
                    card.name, printable(shell_quoted(file.string()))));
}

}  // namespace hostside::cli
