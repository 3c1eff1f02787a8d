#include "common/tools/profile/profile_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/cli/output/link.hpp"
#include "common/tools/bench/units.hpp"
#include "common/tools/timeline/time_view.hpp"

namespace hostside::cli {
namespace {

using TextRows = std::vector<Strings>;

std::string with_commas(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t at = text.size(); at > 3; at -= 3) text.insert(at - 3, ",");
  return text;
}

std::string percent_text(double part, double whole) {
  return fmt::format("{:.0f}%", whole > 0 ? 100 * part / whole : 0);
}

std::string place_or_dash(const SourceLine& line) {
  return line.number == 0 ? "-" : file_and_line(line);
}

std::string route_text(const HostCounts::Route& route) {
  return fmt::format("{} to {}", memory_name(route.first), memory_name(route.second));
}

/// `sides` has an 'r' for each column that is set to the right. No rows give no text.
std::string table_text(const std::string& heading, TextRows rows, std::string_view sides,
                       std::size_t most_rows, const Style& style) {
  if (rows.empty()) return {};
  const std::size_t left_out = rows.size() - std::min(rows.size(), most_rows);
  rows.resize(rows.size() - left_out);
  std::vector<std::size_t> widths(sides.size());
  for (const Strings& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], columns_of(row[i]));
  }
  std::string text = '\n' + style.paint(Colour::bold, heading) + '\n';
  for (const Strings& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - columns_of(row[i]), ' ');
      text += "  " + (sides[i] == 'r' ? padding + row[i] : row[i] + padding);
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return left_out == 0 ? text : text + fmt::format("  and {} more, which --json lists\n", left_out);
}

TextRows time_rows(const TimeUses& uses, double total) {
  TextRows rows;
  for (const auto& [use, time] : largest_first(uses)) {
    rows.push_back(
        {gpu_bench::time_text(time), percent_text(time, total), place_or_dash(use.line), use.what});
  }
  return rows;
}

TextRows total_rows(const Profile& profile, const Profile* solution) {
  TextRows rows;
  const auto add_row = [&](const std::string& name, const auto& value_of) {
    rows.push_back({name, value_of(profile)});
    if (solution != nullptr) rows.back().push_back(value_of(*solution));
  };
  const auto add_count = [&](const char* name, std::uint64_t HostCounts::* count) {
    add_row(name, [&](const Profile& of) { return with_commas(of.counts.total.*count); });
  };
  auto routes = profile.counts.total.bytes_copied;
  if (solution != nullptr) {
    rows.push_back({"", "yours", "solution"});
    add_row("estimated time", [](const Profile& of) { return gpu_bench::time_text(of.total); });
    add_row("GPU busy, estimated",
            [](const Profile& of) { return percent_text(of.busy, of.total); });
    for (const auto& entry : solution->counts.total.bytes_copied) routes.insert(entry);
  }
  add_count("launches", &HostCounts::launches);
  add_count("kernels run", &HostCounts::kernels);
  add_count("host waits", &HostCounts::host_waits);
  add_count("  hidden ones", &HostCounts::hidden_waits);
  add_count("allocations", &HostCounts::allocations);
  for (const auto& entry : routes) {
    add_row("bytes, " + route_text(entry.first), [&](const Profile& of) {
      const auto found = of.counts.total.bytes_copied.find(entry.first);
      return with_commas(found == of.counts.total.bytes_copied.end() ? 0 : found->second);
    });
  }
  return rows;
}

TextRows line_rows(const RunCounts& counts) {
  TextRows rows;
  for (const auto& [line, of_line] : counts.by_line) {
    Strings parts;
    const auto add = [&](std::uint64_t count, const char* one, const char* many) {
      if (count != 0) parts.push_back(with_commas(count) + ' ' + (count == 1 ? one : many));
    };
    add(of_line.launches, "launch", "launches");
    add(of_line.kernels - std::min(of_line.kernels, of_line.launches), "kernel in a graph",
        "kernels in graphs");
    add(of_line.host_waits - of_line.hidden_waits, "host wait", "host waits");
    add(of_line.hidden_waits, "hidden wait", "hidden waits");
    add(of_line.allocations, "allocation", "allocations");
    for (const auto& [route, bytes] : of_line.bytes_copied) {
      parts.push_back(fmt::format("{} B {}", with_commas(bytes), route_text(route)));
    }
    rows.push_back({place_or_dash(line), join(parts, ", ")});
  }
  return rows;
}

/// The lines that move the most come first.
TextRows sector_rows(const RunCounts& counts) {
  std::vector<std::pair<AccessSite, SectorCounts>> sites(counts.accesses.begin(),
                                                         counts.accesses.end());
  std::ranges::stable_sort(sites, std::greater{},
                           [](const auto& site) { return site.second.sectors; });
  TextRows rows;
  if (!sites.empty()) rows.push_back({"", "kernel", "", "requests", "sectors each", "at best"});
  for (const auto& [site, sum] : sites) {
    const auto each = [requests = static_cast<double>(sum.requests)](std::uint64_t sectors) {
      return fmt::format("{:.1f}", static_cast<double>(sectors) / requests);
    };
    rows.push_back({place_or_dash(site.line), printable(shorten(site.kernel, 30)), site.kind,
                    with_commas(sum.requests), each(sum.sectors), each(sum.fewest_sectors)});
  }
  return rows;
}

}  // namespace

std::string profile_text(const Profile& profile, const Profile* solution, const Style& style) {
  std::string text = style.paint(Colour::bold, fmt::format("Estimated for {}: {}.", profile.card,
                                                           gpu_bench::time_text(profile.total)));
  text +=
      fmt::format(" The GPU is busy for {} of that.\n", percent_text(profile.busy, profile.total));
  text += "The estimate leaves out CUDA's start-up, and the host's time between CUDA calls.\n";
  if (profile.counts.uses_managed_memory)
    text += "It also leaves out moving managed memory's pages.\n";
  if (!profile.is_complete) {
    text += "The run was too long to record. These figures cover only its first part.\n";
  }
  TextRows idle = time_rows(profile.idle, profile.total);
  idle.resize(std::min<std::size_t>(idle.size(), 3));
  const auto add_table = [&](const char* heading, TextRows rows, const char* sides,
                             std::size_t most) {
    text += table_text(heading, std::move(rows), sides, most, style);
  };
  add_table("Why the GPU is idle (estimated)", idle, "rrll", 3);
  add_table("The critical path (estimated)", time_rows(profile.critical_path, profile.total),
            "rrll", 8);
  add_table("NVTX ranges (estimated)", time_rows(profile.ranges, profile.total), "rrll", 12);
  add_table("Totals", total_rows(profile, solution), "lrr", SIZE_MAX);
  add_table("Counts by line", line_rows(profile.counts), "ll", 60);
  add_table("Global memory in kernels", sector_rows(profile.counts), "lllrrr", 13);
  return text;
}

}  // namespace hostside::cli
