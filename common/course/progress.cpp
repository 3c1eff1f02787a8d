#include "common/course/progress.hpp"

#include <fmt/format.h>

#include "common/course/score.hpp"
#include "common/support/error.hpp"
#include "common/support/json.hpp"
#include "common/support/terminal.hpp"

namespace hostside {
namespace {

constexpr int progress_version = 1;

std::map<std::string, Progress::Entry> entries_of(const Json& document) {
  std::map<std::string, Progress::Entry> entries;
  for (const auto& [id, entry] : document.at("exercises").get_ref<const Json::object_t&>()) {
    entries[id] = {score_from_json(entry), entry.at("hash")};
  }
  return entries;
}

}  // namespace

Progress::Progress(const fs::path& state_dir) : file_(state_dir / "progress.json") {
  std::error_code unreachable;
  if (fs::exists(file_, unreachable)) synchronise(nullptr);
}

const Progress::Entry* Progress::find(const std::string& id) const {
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : &found->second;
}

void Progress::record(const Entry& entry) {
  if (!read_only_) synchronise(&entry);
  entries_[entry.score.id] = entry;
}

std::size_t Progress::reveal_hint(const std::string& id, std::size_t hint_count) {
  if (!read_only_) synchronise(nullptr);  // another command may have shown some since
  const std::size_t count = std::min(hints_seen_[id] + 1, hint_count);
  if (!read_only_) synchronise(nullptr, {{id, count}});
  return hints_seen_[id] = count;
}

void Progress::synchronise(const Entry* change, const HintCounts& new_counts) try {
  const FileLock lock(file_.parent_path() / "progress.lock");
  // Keys that we do not know are kept, so that later releases can add some to version 1.
  Json document = {{"version", progress_version}, {"exercises", Json::object()}};
  if (fs::exists(file_)) {
    try {
      Json stored = Json::parse(read_file(file_));
      if (stored.at("version").get<int>() > progress_version) {
        throw SetupError(file_.string() +
                         " comes from a newer version of the course, and will not be changed.");
      }
      entries_ = entries_of(stored);
      hints_seen_ = stored.value("hints_seen", HintCounts{});
      document = std::move(stored);
    } catch (const Json::exception&) {
      set_aside();
    }
  }
  if (change == nullptr && new_counts.empty()) return;
  for (const auto& [id, count] : new_counts) document["hints_seen"][id] = count;
  if (change != nullptr) {
    Json& entry = document["exercises"][change->score.id];
    entry.update(score_to_json(change->score));
    entry["hash"] = change->hash;
  }
  write_file_durably(file_, json_text(document));
} catch (const std::runtime_error& error) {
  tell(fmt::format("Progress will not be saved. {}", error.what()));
  read_only_ = true;
}

void Progress::set_aside() {
  fs::path aside = file_.string() + ".damaged";
  for (int copy = 2; fs::exists(aside); ++copy) {
    aside = fmt::format("{}.damaged-{}", file_.string(), copy);
  }
  fs::rename(file_, aside);
  tell(
      fmt::format("Your progress file was damaged, and is now {}.\nYour answers are not affected. "
                  "./course grade rebuilds the progress file.",
                  aside.string()));
}

}  // namespace hostside
