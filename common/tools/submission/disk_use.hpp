#pragma once

#include <algorithm>

#include "common/support/files.hpp"

namespace hostside::cli {

/// The bytes in a folder that may be changing. The count stops soon after it passes `enough`.
/// Every entry counts as at least a block, so that the number of empty files is limited too.
inline std::uintmax_t disk_use(const fs::path& folder, std::uintmax_t enough) {
  constexpr std::uintmax_t block = 4096;
  std::uintmax_t bytes = 0;
  std::error_code gone;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied,
                                         gone);
  for (; !gone && bytes <= enough && entry != end(entry); entry.increment(gone)) {
    std::error_code no_size;
    const std::uintmax_t size = entry->is_symlink(no_size) ? 0 : entry->file_size(no_size);
    bytes += no_size ? block : std::max(size, block);
  }
  return bytes;
}

}  // namespace hostside::cli
