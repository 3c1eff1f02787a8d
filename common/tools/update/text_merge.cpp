#include "common/tools/update/text_merge.hpp"

#include "common/support/error.hpp"
#include "common/support/watchdog.hpp"

namespace hostside::cli {
namespace {

constexpr std::string_view windows_text_mark = "\xEF\xBB\xBF";

}  // namespace

std::string plain_text(std::string_view bytes) {
  if (bytes.starts_with(windows_text_mark)) bytes.remove_prefix(windows_text_mark.size());
  return replace_all(bytes, "\r\n", "\n");
}

std::string saved_like(std::string_view original, const std::string& text) {
  return std::string(original.starts_with(windows_text_mark) ? windows_text_mark : "") +
         (contains(original, "\r\n") ? replace_all(text, "\n", "\r\n") : text);
}

std::optional<std::string> merge_lines(const ThreeTexts& texts, const fs::path& scratch) {
  if ((texts.yours + texts.older + texts.newer).find('\0') != std::string::npos) {
    return std::nullopt;
  }
  write_file(scratch / "yours", texts.yours);
  write_file(scratch / "older", texts.older);
  write_file(scratch / "newer", texts.newer);
  const Outcome merge = run_program(
      {.arguments = {"sh", "-c", "exec diff3 -m -E yours older newer >merged"}, .folder = scratch});
  if (merge.ending.exit_status == 1) return std::nullopt;
  if (!merge.succeeded()) throw SetupError("diff3, from diffutils, failed: " + trim(merge.output));
  return read_file(scratch / "merged");
}

}  // namespace hostside::cli
