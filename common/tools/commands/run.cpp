#include "common/tools/commands/run.hpp"

#include <fmt/format.h>

#include "common/cli/commands/options.hpp"
#include "common/cli/output/link.hpp"
#include "common/support/error.hpp"
#include "common/tools/commands/commands.hpp"
#include "common/tools/run/commentary.hpp"
#include "common/tools/run/debugger.hpp"
#include "common/tools/run/device_memory.hpp"
#include "common/tools/run/foreground.hpp"
#include "common/tools/run/progress_teller.hpp"
#include "common/tools/timeline/page.hpp"
#include "common/tools/timeline/program_page.hpp"

namespace hostside::cli {
namespace {

void write_timeline(const fs::path& file, const RunRequest& request, const AnnotatedTrace& run) {
  Strings words = request.program.files;
  if (!request.arguments.empty()) words.emplace_back("--");
  append(words, request.arguments);
  const std::string subtitle =
      fmt::format("Run on the simulator with --seed {}: {}", request.seed, join(words, " "));
  write_file(file, draw_program(fs::path(words.front()).filename(), subtitle, run, request.card));
  tell("Timeline: " + file_url(file));
}

}  // namespace

int build_and_run(const Recipe& recipe, const RunRequest& request) {
  const fs::path timeline = request.timeline;
  const Backend backend = request.backend == Backend::gpu ? Backend::gpu : Backend::sim;
  if (!timeline.empty()) {
    if (backend == Backend::gpu) throw SetupError("Only the simulator can record a timeline.");
    if (request.gdb) throw SetupError("--gdb cannot be used with --timeline.");
    require_page_file(timeline);
  }
  if (request.gdb) require_gdb(backend);
  if (backend == Backend::gpu) require_gpu(recipe);
  const Program program =
      request.built ? *request.built : build_program(recipe, request.program, backend);
  prune_cache(recipe);
  if (!program.warnings.empty()) tell(printable(program.warnings));

  const ScratchFolder scratch(recipe.scratch_dir());
  const fs::path report = scratch.path() / "report";
  Command command{.arguments = {program.executable},
                  .environment = backend_environment(recipe, backend)};
  for (const auto& [name, value] : program.environment) command.environment[name] = value;
  append(command.arguments, request.arguments);
  command.environment["HOSTSIDE_SEED"] = std::to_string(request.seed);
  command.environment["HOSTSIDE_REPORT"] = report;
  command.environment.insert(request.environment.begin(), request.environment.end());
  const fs::path trace = scratch.path() / "trace";
  const bool is_traced = !timeline.empty() || request.examine;
  if (is_traced) command.environment["HOSTSIDE_TRACE"] = trace;

  FindingPrinter printer(recipe, program);
  if (request.gdb) return run_under_gdb({command}, printer, scratch.path());
  ProgressTeller progress(command, scratch.path() / "progress");
  Commentary commentary(printer, report);
  ForegroundProgram running(command);
  const Ending ending = running.wait([&] {
    commentary.catch_up();
    progress.tell_if_due();
  });
  const bool was_cut_short = commentary.conclude(ending);
  if (was_cut_short) running.end_all();
  if (printer.errors() > 0 && backend == Backend::sim) {
    tell(fmt::format("{} on the simulator, with --seed {}.", counted(printer.errors(), "error"),
                     request.seed));
  }
  if (is_traced) {
    const AnnotatedTrace run = annotate_program(trace, printer.shown(), printer.locate);
    if (request.examine) request.examine(run, printer.locate);
    if (!timeline.empty()) write_timeline(fs::absolute(timeline), request, run);
  }
  return commentary.exit_status(ending);
}

void add_run_options(Arguments& arguments, RunRequest& request) {
  add_backend(arguments, request.backend, "auto and sim are the simulator; gpu is your GPU");
  add_seed(arguments, request.seed);
  arguments.add_text("--timeline", "OUT.html", request.timeline, "Also draw what it did");
  add_device_memory(arguments, request.environment);
  arguments.add_flag("--gdb", request.gdb, "Start it in gdb, and stop at the first error");
}

int run_command(const Recipe& recipe, Arguments& arguments) {
  RunRequest request;
  request.program.add_options(arguments);
  add_run_options(arguments, request);
  request.program.files = arguments.parse("FILE... [-- ARGS]");
  request.arguments = arguments.passed_on();
  return build_and_run(recipe, request);
}

}  // namespace hostside::cli
