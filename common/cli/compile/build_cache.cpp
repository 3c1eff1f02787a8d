#include "common/cli/compile/build_cache.hpp"

#include "common/cli/compile/header_list.hpp"
#include "common/sim/clocks.hpp"
#include "common/support/parallel.hpp"

namespace hostside::cli {
namespace {

Outcome run_tool(const Strings& arguments, const fs::path& folder, const fs::path& scratch,
                 Environment environment = {}) {
  const CoreSlot slot;
  // Messages in English, which we parse; temporary files where a killed compiler leaves none.
  environment.insert({{"LC_ALL", "C"}, {"PWD", folder}, {"TMPDIR", scratch}});
  return run_program({.arguments = arguments, .environment = environment, .folder = folder},
                     {.seconds = 120, .output_bytes = 16 * mebibyte});
}

/// Names a folder of the cache, and marks it as recently used.
fs::path use_entry(const Recipe& recipe, const Strings& key) {
  fs::path entry = recipe.cache_dir / content_hash(join(key, "\n"));
  std::error_code missing;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), missing);
  return entry;
}

// Empty is how a file looks if the power failed just after it was made.
bool is_cached(const fs::path& file) { return fs::exists(file) && !fs::is_empty(file); }

/// All that decides the object, but for the headers. Versions stand for the toolchain's own paths.
Strings key_of(const Recipe& recipe, const CompileJob& job) {
  Strings key = {recipe.compiler_versions, without_course_path(recipe, job.folder),
                 without_course_path(recipe, job.file),
                 job.text ? *job.text : read_file(job.folder / job.file)};
  for (const std::string& word : job.command) {
    if (!word.starts_with('/')) key.push_back(without_course_path(recipe, word));
  }
  return key;
}

/// Keeps the `most` newest entries of `folder`, and any that a running command might still use.
void keep_newest(const fs::path& folder, std::size_t most) {
  std::error_code ignored;
  std::multimap<fs::file_time_type, fs::path> by_age;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    by_age.emplace(entry.last_write_time(ignored), entry.path());
  }
  const auto recently = fs::file_time_type::clock::now() - std::chrono::hours(6);
  while (by_age.size() > most && by_age.begin()->first < recently) {
    fs::remove_all(by_age.extract(by_age.begin()).mapped(), ignored);
  }
}

}  // namespace

Outcome compile_uncached(const CompileJob& job, const fs::path& scratch) {
  const fs::path unit = job.text ? scratch / ("unit" + job.file.extension().string()) : job.file;
  if (job.text) write_file(unit, *job.text);
  Strings arguments = job.command;
  append(arguments, job.checking_flags);
  append(arguments, {"-MMD", "-MF", scratch / "unit.d", "-c", unit, "-o", scratch / "unit.o"});
  return run_tool(arguments, job.folder, scratch);
}

// An entry has the list of headers that the last compile read. It holds an object for each state
// in which those headers have been, and names it after that state.
ObjectFile compile_cached(const Recipe& recipe, const CompileJob& job) {
  const Strings key = key_of(recipe, job);
  const fs::path entry = use_entry(recipe, key);
  const FileLock lock(entry / "lock");
  HeaderList headers(recipe, job, split(try_read_file(entry / "headers").value_or(""), '\0'));
  std::string state = headers.state();
  const auto file = [&](const std::string& ending) { return entry / (state + ending); };
  const std::string checked = ".checked-" + content_hash(join(job.checking_flags, "\n"));

  ObjectFile object;
  if (!is_cached(file(".o")) || (!job.checking_flags.empty() && !fs::exists(file(checked)))) {
    const ScratchFolder scratch(recipe.scratch_dir());
    const auto started = fs::last_write_time(scratch.path());
    object.outcome = compile_uncached(job, scratch.path());
    if (!object.outcome.succeeded()) return object;
    headers = HeaderList::from_compiler(recipe, job, scratch.path());
    state = headers.state();
    if (headers.may_have_changed_since(started) || key_of(recipe, job) != key) {
      state += scratch.path().filename();  // so that it serves this once, and is never found again
    }
    write_file(entry / "headers", join(headers.names(), std::string(1, '\0')));
    write_file(file(".paths"), join(headers.paths(), std::string(1, '\0')));
    write_file(file(".log"), object.outcome.output);
    write_file(file(".o"), read_file(scratch.path() / "unit.o"));
    write_file(file(checked), "");
    object.is_fresh = true;
  }
  object.path = file(".o");
  object.outcome.output = read_file(file(".log"));
  const Strings then = split(read_file(file(".paths")), '\0');
  const Strings now = headers.paths();
  for (std::size_t i = 0; i < now.size(); ++i) object.sources[then.at(i)] = now[i];
  return object;
}

Binary link_cached(const Recipe& recipe, Strings command, const std::vector<ObjectFile>& objects,
                   const std::string& name) {
  Strings key;
  for (const ObjectFile& object : objects) {
    command.push_back(object.path);
    key.push_back(content_hash(read_file(object.path)));
  }
  append(command, recipe.libraries);
  // A binary names the folders of its libraries, so these paths do belong in its key.
  append(key, command);
  for (const std::string& library : recipe.libraries) {
    if (library.ends_with(".a")) key.push_back(content_hash(read_file(library)));
  }
  const fs::path entry = objects.front().path.parent_path();
  const fs::path binary = entry / content_hash(join(key, "\n")) / name;
  const FileLock lock(entry / "lock");
  if (is_cached(binary)) return {binary};

  const ScratchFolder scratch(recipe.scratch_dir());
  const fs::path partial = binary.string() + ".partial";
  fs::create_directories(binary.parent_path());
  append(command, {"-o", partial});
  // A quarter of a small link's time goes to page faults, unless its heap has huge pages.
  const Outcome linked =
      run_tool(command, scratch.path(), scratch.path(),
               {{"GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216"}});
  if (!linked.succeeded()) return {.outcome = linked};
  fs::rename(partial, binary);
  return {binary};
}

void prune_cache(const Recipe& recipe) {
  constexpr std::size_t most_entries = 1200;  // every answer that `verify` builds, and some
  keep_newest(recipe.cache_dir, most_entries);
  keep_newest(recipe.scratch_dir(), 0);
}

}  // namespace hostside::cli
