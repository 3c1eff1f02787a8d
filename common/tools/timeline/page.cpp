#include "common/tools/timeline/page.hpp"

#include <fmt/format.h>

#include "common/support/error.hpp"
#include "common/support/text.hpp"
#include "common/tools/timeline/captions.hpp"
#include "common/tools/timeline/comparison.hpp"
#include "common/tools/timeline/drawing.hpp"
#include "common/tools/timeline/html.hpp"
#include "common/tools/timeline/style_sheet.hpp"
#include "common/tools/timeline/time_view.hpp"

namespace hostside::cli {
namespace {

constexpr std::string_view how_to_read = R"(
<p class="axis">Each run starts with a strip of estimated time. Its steps follow, from top to bottom.
<b>They show order, not speed.</b> Work is drawn where it was queued. It may run at any time from there
until the host has waited for it.</p>
<ul class="key">
<li><i class="dot"></i>a CUDA call</li>
<li><i class="dot access"></i>host code uses pinned or managed memory</li>
<li><i class="bar pending"></i>queued, and not yet waited for</li>
<li><i class="bar blocked"></i>the host waits</li>
<li><i class="bar range"></i>an NVTX range</li>
<li><i class="arrow level queues"></i>the call queues this work</li>
<li><i class="arrow level awaited"></i>the host learns that the work is done</li>
<li><i class="arrow level event"></i>waits for an event</li>
<li><i class="arrow level implied"></i>ordered by a default-stream rule or a graph's edge</li>
<li><i class="arrow level race"></i>nothing orders these two</li>
<li><span class="stack"><span class="chip c0">below</span><span class="chip c2">current</span></span>the context stack</li>
</ul>
)";

std::string notice_for(const AnnotatedTrace& run) {
  const std::size_t steps = run.trace().steps.size();
  if (run.trace().is_full) {
    return fmt::format("The run was too long to record. Only its first {} steps are here.", steps);
  }
  for (std::size_t i = 0; i < steps; ++i) {
    if (run.is_users(i)) return {};
  }
  return "This code made no CUDA call here.";
}

std::string panel_with(const std::string& heading, const AnnotatedTrace& run,
                       const estimate::Card& card, const std::string& drawing) {
  std::string top = element("h2", "", markup_text(heading)) + draw_time_view(run, card);
  if (const std::string notice = notice_for(run); !notice.empty()) {
    top += element("p", "notice", notice);
  }
  return element("section", "panel", element("div", "", top) + drawing);
}

}  // namespace

std::string timeline_page(const std::string& title, const std::string& subtitle,
                          const std::string& body) {
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}: Hostside timeline</title>
<style>{1}</style>
<header><p class="brand">Hostside timeline</p><h1>{5}</h1><p class="subtitle">{2}</p>{3}</header>
<main>
{4}
</main>
</html>
)",
                     markup_text(title), timeline_style_sheet, markup_text(subtitle), how_to_read,
                     body, replace_all(markup_text(title), "/", "/<wbr>"));
}

std::string remark_list(const AnnotatedTrace& run, const std::string& anchor) {
  std::string items;
  for (std::size_t i = 0; i < run.remarks().size(); ++i) {
    const Remark& remark = run.remarks()[i];
    items += element("li", "",
                     element("a", "rule", markup_text(remark.finding.name()) + " ↓",
                             attribute("href", fmt::format("#{}-{}", anchor, i))) +
                         ' ' + note_html(remark, 0));
  }
  return items.empty() ? "" : element("ul", "findings", items);
}

std::string panel(const std::string& heading, const AnnotatedTrace& run, const std::string& anchor,
                  const estimate::Card& card) {
  return panel_with(heading, run, card, draw(run, fold_rows(run, all_rows(run)), anchor));
}

std::string compared_panels(const AnnotatedTrace& yours, const AnnotatedTrace& solution,
                            const std::string& anchor, const estimate::Card& card) {
  const Comparison rows = compare_runs(yours, solution);
  const std::string verdict =
      rows.differs
          ? fmt::format(R"(See the first difference <a href="#{0}-difference">in your code</a> )"
                        R"(or <a href="#{0}-solution-difference">in the solution</a>. )"
                        "A difference is not always a mistake.",
                        anchor)
          : "Both sides show the same steps.";
  const std::string panels = panel_with("Your code", yours, card, draw(yours, rows.yours, anchor)) +
                             panel_with("The solution", solution, card,
                                        draw(solution, rows.solution, anchor + "-solution"));
  // One more row holds the headings.
  const std::string style = fmt::format("--rows:{}", grid_height(rows.height) + 1);
  return element("p", "notice", verdict) +
         element("div", "panels", panels, attribute("style", style));
}

void require_page_file(const fs::path& file) {
  // So that a typing mistake cannot write over a source file.
  if (has({".html", ".htm"}, lowercase(file.extension().string())) && !fs::is_directory(file))
    return;
  throw SetupError(fmt::format("A timeline needs a file whose name ends in .html, not '{}'.",
                               printable(file.string())));
}

}  // namespace hostside::cli
