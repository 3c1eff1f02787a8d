#include "common/book/doxygen_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/book/contents.hpp"
#include "common/book/exercise_help.hpp"
#include "common/book/lesson_links.hpp"
#include "common/course/lesson_pages.hpp"
#include "common/course/starter.hpp"
#include "common/support/error.hpp"

namespace hostside::book {
namespace {

/// The style sheet shrinks a wide drawing a little, and for that it needs the width.
std::string diagram_html(const std::string& drawing) {
  Strings lines = split_lines(drawing);
  std::size_t indent = std::string::npos;
  std::size_t columns = 0;
  for (const std::string& line : lines) indent = std::min(indent, line.find_first_not_of(' '));
  for (std::string& line : lines) columns = std::max(columns, line.erase(0, indent).size());
  return fmt::format(R"(<figure class="diagram"><pre style="--columns:{}">{}</pre></figure>)",
                     columns, markup_text(join(lines, "\n")));
}

std::string plain_block_html(const CodeBlock& block) {
  if (block.marks.contains("diagram")) return diagram_html(block.text);
  const char* kind = block.language == "sh" ? "command" : "plain";
  if (block.marks.contains("output") || block.marks.contains("excerpt")) kind = "printed";
  return fmt::format(R"(<pre class="{}">{}</pre>)", kind, markup_text(block.text));
}

std::string doxygen_escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (contains(R"(\@&$#<>%.")", {&c, 1})) result += '\\';
    result += c;
  }
  return result;
}

class InputWriter {
 public:
  InputWriter(fs::path root, fs::path work, Documents pages)
      : root_(std::move(root)),
        work_(std::move(work)),
        pages_(std::move(pages)),
        exercises_(load_exercises(root_)) {}

  void write() {
    for (Document& page : pages_) {
      known_.insert(page.path);
      for (const Exercise& exercise : exercises_) {
        if (lesson_of(page.path) != exercise.lesson || page_of(root_, exercise) != page.path)
          continue;
        const std::string anchor =
            add_exercise_help(page, exercise, load_versions(root_, exercise).solution);
        links_back_[exercise.student_file()] = links_back_[exercise.solution_file()] =
            fmt::format(R"(<p><a href="/{}#{}">Back to the exercise: {}</a></p>)",
                        markup_text(page.path.string()), anchor, markup_text(exercise.title));
      }
    }
    for (const Document& page : pages_) write_page(page);
    write_file(work_ / "input/pages.dox", comments_);
  }

 private:
  /// Doxygen colours the C++ and links it to the library. All the rest passes through as HTML.
  void write_page(const Document& page) {
    const std::string name = page_name(page.path);
    if (!names_.insert(name).second) {
      throw SetupError(fmt::format("{} is the second page called {}.", page.path.string(), name));
    }
    std::string html = rewrite_tags(page.html, [&](const Tag& tag) { return for_site(page, tag); });
    html = with_lesson_links(html.substr(html.find("</h1>") + 5), pages_);

    std::string source = fmt::format("/** {} {}\n", name == "index" ? "@mainpage" : "@page " + name,
                                     doxygen_escaped(page.title));
    const auto include = [&](const char* command, const char* extension, const std::string& text) {
      const std::string piece = fmt::format("piece-{}.{}", ++pieces_, extension);
      write_file(work_ / "input/pieces" / piece, text);
      source += fmt::format("@{} {}\n", command, piece);
    };
    std::string prose = fmt::format(R"(<span id="{}"></span>)", between(page.html, "id=\"", "\""));
    std::size_t copied = 0;
    for (const CodeBlock& block : code_blocks(html)) {
      prose += html.substr(copied, block.begin - copied);
      copied = block.end;
      if (block.is_cpp()) {
        include("htmlinclude[block]", "html", std::exchange(prose, ""));
        include("include", "cpp", block.text);
      } else {
        prose += plain_block_html(block);
      }
    }
    include("htmlinclude[block]", "html", prose + html.substr(copied));
    comments_ += source + "*/\n";
  }

  std::string for_site(const Document& page, const Tag& tag) {
    if (tag.name() == "table") return R"(<div class="table"><table>)";
    if (tag.name() == "/table") return "</table></div>";
    const Address address(tag.address());
    if (address.is_external || address.path.empty()) return std::string(tag.text);

    const fs::path target = link_target(root_, page.path, address);
    if (!fs::exists(root_ / target) || *target.begin() == "..") {
      throw SetupError(fmt::format("{} links to {}, which is not in the project.",
                                   page.path.string(), address.path));
    }
    const bool is_picture = has({".svg", ".png", ".jpg", ".gif"}, target.extension().string());
    std::string link = is_picture ? copy_picture(target) : page_for(target) + ".html";
    if (!address.anchor.empty() && target.extension() == ".md") link += '#' + address.anchor;
    const std::string key = tag.attribute("href").empty() ? " src=\"" : " href=\"";
    return replace_all(tag.text, key + std::string(between(tag.text, key, "\"")),
                       key + markup_text(link));
  }

  std::string copy_picture(const fs::path& path) const {
    write_file(work_ / "html" / path, read_file(root_ / path));
    return path;
  }

  std::string page_for(const fs::path& path) {
    if (path.parent_path() == "common/cuda" && path.extension() == ".hpp") {
      return replace_all(path.stem().string(), "_", "__") + "_8hpp";  // Doxygen's own name for it
    }
    const fs::path bare = path.has_filename() ? path : path.parent_path();
    if (known_.insert(bare).second) write_page(source_page(bare));
    return page_name(bare);
  }

  Document source_page(const fs::path& path) const {
    if (path.extension() == ".md") return load_document(root_, path);
    Document page{.path = path, .title = path, .html = R"(<h1 id="source"></h1>)"};
    if (fs::is_directory(root_ / path)) {
      page.html += "<ul>";
      for (const fs::path& file : files_under(root_, path, "")) {
        page.html += fmt::format(R"(<li><a href="/{}">{}</a></li>)", markup_text(file.string()),
                                 markup_text(file.lexically_relative(path).string()));
      }
      page.html += "</ul>";
    } else {
      const bool is_cpp = has({".cpp", ".hpp", ".cu", ".cuh"}, path.extension().string());
      if (links_back_.contains(path)) page.html += links_back_.at(path);
      page.html += code_html(is_cpp ? "cpp" : "text", text_to_show(path));
    }
    return page;
  }

  /// A starter comes from solutions/, since the file in lessons/ may hold the student's answer.
  std::string text_to_show(const fs::path& path) const {
    for (const Exercise& exercise : exercises_) {
      if (path == exercise.student_file()) return load_versions(root_, exercise).starter;
      if (path == exercise.solution_file()) return load_versions(root_, exercise).solution;
    }
    return read_file(root_ / path);
  }

  fs::path root_;
  fs::path work_;
  Documents pages_;
  Exercises exercises_;
  std::map<fs::path, std::string> links_back_;  ///< from each starter and solution, as HTML
  std::set<fs::path> known_;
  std::set<std::string> names_;
  std::string comments_;
  int pieces_ = 0;
};

}  // namespace

void write_doxygen_input(const fs::path& root, const fs::path& work, const Documents& pages) {
  InputWriter(root, work, pages).write();
}

}  // namespace hostside::book
