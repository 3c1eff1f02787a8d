#pragma once

#include "common/book/contents.hpp"

namespace hostside::book {

/// Writes the text of every section to search-index.js, for docs/book/ranking.js. The file is a
/// script, because a page at file:// may load no other kind of data.
void write_search_index(const fs::path& site, const Documents& pages);

}  // namespace hostside::book
