#include "common/tools/run/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "common/cli/compile/build_failure.hpp"
#include "common/cli/compile/compile_advice.hpp"
#include "common/cli/compile/diagnostics.hpp"
#include "common/course/project_build.hpp"
#include "common/support/error.hpp"
#include "common/support/parallel.hpp"
#include "common/support/terminal.hpp"
#include "common/tools/run/build_advice.hpp"
#include "common/tools/run/libraries.hpp"

namespace hostside::cli {
namespace {

void require_source_file(const fs::path& file) {
  const std::string name = printable(file.string());
  if (!fs::exists(file)) {
    throw SetupError(
        fmt::format("There is no file '{}'. Arguments for the program go after --.", name));
  }
  if (!is_source_file_name(file) || !try_read_file(file)) {
    throw SetupError(fmt::format(
        "'{}' is not a .cu or .cpp file that can be read. Arguments for the program go after --.",
        name));
  }
}

void require_success(const Outcome& outcome, const std::string& attempt,
                     const fs::path& source = {}) {
  if (outcome.succeeded()) return;
  reject_machine_trouble(outcome);
  reject_vendor_libraries(outcome.output);
  std::string advice = advice_for_old_code(outcome.output, try_read_file(source).value_or(""));
  const std::string usual =
      advice_for_compile_error(first_compile_error(outcome.output, "?").notes.front().text);
  if (advice.empty() && !usual.empty()) advice = "\n" + usual;
  throw SetupError(fmt::format("{}\nCould not {}{}.{}", printable(shorten(outcome.output, 20'000)),
                               attempt, outcome.limit == Limit::time ? " in time" : "", advice));
}

std::string standard_named(const std::string& name) {
  std::string year = lowercase(name).starts_with("c++") ? name.substr(3) : name;
  if (has({"11", "14", "17", "20"}, year)) return year;
  throw SetupError(fmt::format("--std takes one of 11, 14, 17, 20, not '{}'.", printable(name)));
}

void choose_device_code(Strings& nvcc_command, const ProgramSources& sources, Backend backend) {
  // The simulator reads only PTX, so this machine's card must not decide what compiles for it.
  if (backend != Backend::gpu) {
    std::erase_if(nvcc_command,
                  [](const std::string& word) { return contains(word, ",code=sm_"); });
  }
  for (std::string& word : nvcc_command) {
    // -G gives lines too, and nvcc warns if it gets both.
    if (sources.device_debug && word == "-lineinfo") word = "-G";
    if (!sources.architecture.empty() && contains(word, ",code=compute_")) {
      word = fmt::format("-gencode=arch=compute_{0},code=compute_{0}", sources.architecture);
    }
  }
}

/// It is compiled in the user's folder and by the name that they typed, so that messages and
/// __FILE__ read as they would from a compiler run by hand.
CompileJob compile_job_of(const Recipe& recipe, const ProgramSources& sources, Backend backend,
                          const fs::path& file) {
  const bool nvcc = file.extension() == ".cu";
  CompileJob job{.command = nvcc ? recipe.compile_cu : recipe.compile_cpp,
                 .folder = fs::current_path(),
                 .file = file,
                 .include_folders = {file.parent_path(), recipe.source_dir}};
  if (backend == Backend::gpu) {
    job.command = nvcc ? recipe.optimised_compile_cu : recipe.optimised_compile_cpp;
  }
  for (std::string& word : job.command) {
    if (!sources.standard.empty() && word.starts_with("-std="))
      word = "-std=c++" + sources.standard;
  }
  if (nvcc) choose_device_code(job.command, sources, backend);
  for (const std::string& folder : sources.include_folders) {
    job.command.push_back("-I" + folder);
    job.include_folders.emplace_back(folder);
  }
  for (const std::string& definition : sources.definitions) {
    // To nvcc, a bare comma would start another definition.
    job.command.push_back("-D" + (nvcc ? replace_all(definition, ",", "\\,") : definition));
  }
  return job;
}

/// The course's standard is C++20, but most CUDA programs were written for nvcc's default, C++17.
ObjectFile compile_in_fitting_standard(const Recipe& recipe, ProgramSources sources,
                                       Backend backend, const fs::path& file) {
  ObjectFile object = compile_cached(recipe, compile_job_of(recipe, sources, backend, file));
  if (object.outcome.ending.exit_status == 0 || !sources.standard.empty()) return object;
  sources.standard = "17";
  ObjectFile older = compile_cached(recipe, compile_job_of(recipe, sources, backend, file));
  if (!older.outcome.succeeded()) return object;
  tell(fmt::format("{} does not compile as C++20, so it was compiled as C++17. --std 17 is faster.",
                   printable(file.string())));
  return older;
}

}  // namespace

void ProgramSources::add_options(Arguments& arguments) {
  arguments.add_option(
      "-I", "DIR", "Look for headers in this folder too",
      [this](const std::string& folder) { include_folders.push_back(existing_folder(folder)); });
  arguments.add_list("-D", "NAME[=VALUE]", definitions, "Define a macro");
  arguments.add_list("-l", "NAME", libraries, "Link this library too");
  arguments.add_option(
      "-L", "DIR", "Look for libraries in this folder too",
      [this](const std::string& folder) { library_folders.push_back(existing_folder(folder)); });
  arguments.add_option("--std", "11|14|17|20", "The C++ standard (default 20, or else 17)",
                       [this](const std::string& name) { standard = standard_named(name); });
  arguments.add_flag("-G,--device-debug", device_debug, "Compile device code unoptimised");
  arguments.add_choice("--arch", {"75", "80", "86", "89", "90"},
                       "The compute capability to compile for",
                       [this](const std::string& choice) { architecture = choice; });
}

std::string as_seen_from_here(const fs::path& file) {
  const fs::path here = fs::current_path();
  return printable((is_inside(file, here) ? file.lexically_relative(here) : file).string());
}

bool is_source_file_name(const fs::path& file) {
  return has({".cu", ".cpp", ".cc", ".cxx"}, file.extension().string());
}

Program build_program(const Recipe& recipe, const ProgramSources& sources, Backend backend) {
  std::ranges::for_each(sources.files, require_source_file);
  Strings targets = {"hostside_run_reporter", "hostside_host_watch"};
  if (backend != Backend::gpu) targets.emplace_back("simulator");
  auto libraries = std::async(std::launch::async, [&] {
    build_targets(recipe, targets, backend == Backend::gpu ? "the reporter" : "the simulator");
  });

  std::vector<ObjectFile> objects(sources.files.size());
  run_in_parallel(objects.size(), core_count(), [&](std::size_t i) {
    objects[i] = compile_in_fitting_standard(recipe, sources, backend, sources.files[i]);
    require_success(objects[i].outcome, "compile " + printable(sources.files[i]), sources.files[i]);
  });
  libraries.get();

  const Binary linked =
      link_cached(with_libraries(recipe, sources.libraries, sources.library_folders),
                  backend == Backend::gpu ? recipe.link_optimised_program : recipe.link_program,
                  objects, fs::path(sources.files.front()).stem());
  if (contains(linked.outcome.output, "undefined reference to `main'")) {
    throw SetupError(
        "This is not a whole program yet, because it has no main function. To test an exercise "
        "that needs none, use ./course grade.");
  }
  require_success(linked.outcome, "link the program");
  Program program{linked.path};
  // A finding inside one of the course's own helpers belongs to the line that called it.
  const fs::path helpers = fs::weakly_canonical(recipe.source_dir) / "common";
  for (const ObjectFile& object : objects) {
    if (object.is_fresh) program.warnings += object.outcome.output;
    for (const auto& [then, now] : object.sources) {
      const fs::path file = fs::weakly_canonical(now);
      if (is_inside(file, helpers)) continue;
      // gdb names a file by where it is now, if the folder has moved since the compile.
      program.own_files[then] = program.own_files[file] = as_seen_from_here(file);
    }
  }
  return program;
}

}  // namespace hostside::cli
