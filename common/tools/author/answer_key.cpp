#include "common/tools/author/answer_key.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/support/error.hpp"
#include "common/support/toml_table.hpp"

namespace hostside::cli {
namespace {

void read_failure(const TomlTable& entry, KnownAnswer& answer) {
  answer.rule = entry.text("rule");
  if (entry.has("breaks")) answer.breaks = entry.text("breaks");
  const std::string status = entry.has("status") ? entry.text("status") : "failed";
  if (!has({"failed", "crashed", "timeout"}, status)) {
    entry.reject("status", "must be failed, crashed or timeout");
  }
  answer.status = status_named(status).value_or(Status::failed);
}

KnownAnswer read_edited_answer(const fs::path& folder, const TomlTable& entry,
                               KnownAnswer::Kind kind, const std::vector<KnownAnswer>& earlier) {
  const bool wrong = kind == KnownAnswer::Kind::wrong;
  if (wrong) entry.allow_only({"name", "mistake", "breaks", "rule", "status", "file", "edits"});
  if (!wrong) entry.allow_only({"name", "method", "warning", "file", "edits"});
  const char* description = wrong ? "mistake" : "method";
  if (entry.text(description).empty()) entry.reject(description, "must not be empty");

  KnownAnswer answer{.kind = kind, .name = entry.text("name")};
  if (answer.name.empty() || !std::ranges::all_of(answer.name, is_identifier_character)) {
    entry.reject("name", "must be made of letters, digits and underscores");
  }
  if (std::ranges::count(earlier, answer.name, &KnownAnswer::name) > 0) {
    entry.reject("name", "is taken");
  }
  if (wrong) read_failure(entry, answer);
  if (entry.has("warning")) answer.warning = entry.text("warning");
  if (entry.has("file")) answer.file = folder / "answers" / entry.text("file");
  for (const TomlTable& edit : entry.tables("edits")) {
    edit.allow_only({"find", "replace"});
    answer.edits.push_back({edit.text("find"), edit.text("replace")});
  }
  if (answer.edits.empty() && answer.file.empty())
    entry.reject("edits", "must hold at least one edit");
  return answer;
}

}  // namespace

std::vector<KnownAnswer> load_answer_key(const fs::path& path) {
  using Kind = KnownAnswer::Kind;
  const toml::table document = parse_toml(path);
  const TomlTable key(document);
  key.allow_only({"starter", "wrong", "alternative"});

  std::vector<KnownAnswer> answers = {{.kind = Kind::solution, .name = "solution"},
                                      {.kind = Kind::starter, .name = "starter"}};
  key.table("starter").allow_only({"rule", "status"});
  read_failure(key.table("starter"), answers.back());
  for (const TomlTable& entry : key.tables("alternative")) {
    answers.push_back(read_edited_answer(path.parent_path(), entry, Kind::alternative, answers));
  }
  for (const TomlTable& entry : key.tables("wrong")) {
    answers.push_back(read_edited_answer(path.parent_path(), entry, Kind::wrong, answers));
  }
  return answers;
}

std::string apply_edits(std::string source, const std::vector<Edit>& edits) {
  const std::string original = source;
  for (const Edit& edit : edits) {
    const std::size_t at = source.find(edit.find);
    if (at == std::string::npos) {
      throw SetupError(fmt::format("this `find` does not occur in the solution:\n{}", edit.find));
    }
    if (source.find(edit.find, at + 1) != std::string::npos) {
      throw SetupError(fmt::format("this `find` occurs more than once:\n{}", edit.find));
    }
    source.replace(at, edit.find.size(), edit.replace);
  }
  if (source == original) throw SetupError("the edits change nothing");
  return source;
}

}  // namespace hostside::cli
