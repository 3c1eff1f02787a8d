#pragma once

#include "common/support/files.hpp"
#include "common/tools/estimate/card.hpp"
#include "common/tools/timeline/annotated_trace.hpp"

namespace hostside::cli {

/// A whole HTML document, which needs no other file and runs no script. `body` is HTML.
std::string timeline_page(const std::string& title, const std::string& subtitle,
                          const std::string& body);

/// A line for each remark, which leads to its place in the drawing with this anchor.
std::string remark_list(const AnnotatedTrace& run, const std::string& anchor);

/// A run under its heading: first by estimated time, and then by order.
std::string panel(const std::string& heading, const AnnotatedTrace& run, const std::string& anchor,
                  const estimate::Card& card);

/// Two such panels, lined up, after a link to their first difference.
std::string compared_panels(const AnnotatedTrace& yours, const AnnotatedTrace& solution,
                            const std::string& anchor, const estimate::Card& card);

/// Throws a SetupError unless a page can go there. Ask before running anything.
void require_page_file(const fs::path& file);

}  // namespace hostside::cli
