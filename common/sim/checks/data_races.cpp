#include "common/sim/checks/data_races.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

#include "common/sim/checks/host_threads.hpp"
#include "common/sim/device/findings.hpp"
#include "common/sim/device/seen_before.hpp"

namespace hostside::sim {
namespace {

struct WordAccess {
  std::uint32_t thread = 0;
  std::uint32_t time = 0;
  StackId stack = 0;
  std::uint8_t bytes = 0;  ///< One bit for each byte of the word. None if there is no access.
  HostAccess kind = HostAccess::read;
};

/// The last few accesses to each word. With more a race may be missed; one is never invented.
class HostShadow {
 public:
  static constexpr std::size_t word_bytes = 8;

  /// Gives an access that races with this one, if there is one.
  std::optional<WordAccess> record(std::uintptr_t address, const WordAccess& now,
                                   const Clock& known) {
    if (pages_.size() == most_pages) pages_.clear();
    Word& word = pages_[address / page_bytes][address % page_bytes / word_bytes];
    std::optional<WordAccess> racing;
    for (WordAccess& earlier : word) {
      if ((earlier.bytes & now.bytes) == 0) continue;
      if (earlier.thread != now.thread && known[host_actor(earlier.thread)] < earlier.time) {
        if (conflict(earlier.kind, now.kind)) racing = earlier;
      } else if (stands_for(now.kind, earlier.kind)) {
        earlier.bytes &= ~now.bytes;
      }
    }
    auto* const unused = std::ranges::find(word, 0, &WordAccess::bytes);
    (unused != word.end() ? *unused : word[next_to_drop_++ % word.size()]) = now;
    return racing;
  }

  void forget(std::uintptr_t begin, std::uintptr_t end) {
    for (auto page = pages_.lower_bound(begin / page_bytes);
         page != pages_.end() && page->first * page_bytes < end;) {
      const std::uintptr_t start = page->first * page_bytes;
      const std::size_t first = (std::max(begin, start) - start) / word_bytes;
      const std::size_t last = (std::min(end, start + page_bytes) - 1 - start) / word_bytes;
      const bool is_whole = last - first + 1 == page->second.size();
      for (std::size_t word = first; word <= last && !is_whole; ++word) page->second[word] = {};
      page = is_whole ? pages_.erase(page) : std::next(page);
    }
  }

 private:
  using Word = std::array<WordAccess, 4>;
  static constexpr std::size_t page_bytes = 512;
  static constexpr std::size_t most_pages = 32768;  ///< 128 MiB

  static bool conflict(HostAccess one, HostAccess other) {
    // Code from before C++11, such as NVTX's start-up, polls an atomic's word with volatile reads.
    const auto is_whole = [](HostAccess access) {
      return is_atomic(access) || access == HostAccess::volatile_read;
    };
    return (is_write(one) || is_write(other)) && !(is_whole(one) && is_whole(other));
  }

  /// Whether all that could race with the earlier access also races with the later one.
  static bool stands_for(HostAccess later, HostAccess earlier) {
    return (is_write(later) || !is_write(earlier)) && (!is_atomic(later) || is_atomic(earlier));
  }

  std::map<std::uintptr_t, std::array<Word, page_bytes / word_bytes>> pages_;
  std::size_t next_to_drop_ = 0;
};

struct DataRaces {
  std::mutex mutex;
  HostShadow shadow;
  SeenBefore reported;
  std::set<std::uintptr_t> accepted;
};

DataRaces& data_races() {
  static auto& only = *new DataRaces;
  return only;
}

// The shadow frees memory of its own, and every free leads back here.
thread_local bool is_in_host_shadow = false;

struct HostShadowLock {
  HostShadowLock() {
    is_in_host_shadow = true;
    data_races().mutex.lock();
  }
  ~HostShadowLock() {
    data_races().mutex.unlock();
    is_in_host_shadow = false;
  }
};

Finding describe_data_race(WordAccess one, WordAccess other) {
  // The same words, whichever ran first.
  if (std::pair(!is_write(one.kind), one.stack) > std::pair(!is_write(other.kind), other.stack)) {
    std::swap(one, other);
  }
  const auto who = [](const WordAccess& access, const char* thread) {
    return access.thread == HostThreads::host_functions ? "a host function" : thread;
  };
  const char* const other_does = is_write(other.kind) ? "writes" : "reads";
  const bool is_volatile =
      one.kind == HostAccess::volatile_write || other.kind == HostAccess::volatile_read;
  return {
      .rule = Rule::data_race,
      .notes = {{fmt::format("{} writes memory that {} {}, with no order between them",
                             who(one, "one thread"), who(other, "another thread"), other_does),
                 stack_of(one.stack)},
                here({fmt::format("{} {} it", who(other, "the other thread"), other_does),
                      stack_of(other.stack)})},
      .why = fmt::format("If two threads use the same bytes and one of them writes, something must "
                         "order the two accesses. Hold one mutex for both accesses, or use an "
                         "atomic flag with release and acquire. {} gives no order.",
                         is_volatile ? "`volatile`" : "A sleep, a relaxed atomic or a CUDA call")};
}

}  // namespace

void check_for_data_race(std::uintptr_t address, std::size_t size, HostAccess access,
                         const Stamp& now, const Clock& known) {
  // A race on a large block shows at its start too.
  constexpr std::size_t most_bytes_checked = 4096;
  constexpr std::size_t word_bytes = HostShadow::word_bytes;
  const std::uintptr_t end = address + std::min(size, most_bytes_checked);
  WordAccess mine{.thread = now.block, .time = now.time, .stack = now.site, .kind = access};
  std::optional<WordAccess> racing;
  {
    const HostShadowLock lock;
    for (std::uintptr_t at = address; at < end; at += word_bytes - at % word_bytes) {
      const std::size_t count = std::min(end - at, word_bytes - at % word_bytes);
      mine.bytes = static_cast<std::uint8_t>(((1U << count) - 1) << at % word_bytes);
      if (const auto other = data_races().shadow.record(at, mine, known)) racing = other;
    }
    if (!racing || data_races().accepted.contains(address) ||
        !data_races().reported.add(std::min(mine.stack, racing->stack),
                                   std::max(mine.stack, racing->stack))) {
      return;
    }
  }
  report(describe_data_race(mine, *racing));
}

void accept_data_races_at(std::uintptr_t address) {
  const HostShadowLock lock;
  data_races().accepted.insert(address);
}

void forget_host_accesses(std::uintptr_t address, std::size_t size) {
  if (!HostThreads::may_race() || is_in_host_shadow || size == 0) return;
  const HostShadowLock lock;
  data_races().shadow.forget(address, address + size);
}

}  // namespace hostside::sim
