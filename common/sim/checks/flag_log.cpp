#include "common/sim/checks/flag_log.hpp"

#include <algorithm>
#include <iterator>
#include <map>

namespace hostside::sim {
namespace {

constexpr std::size_t flag_accesses_kept = 32768;

/// One host thread may see a flag, and tell another. So here they all count as one.
Actor actor_of(const Stamp& stamp) {
  return block_actor(stamp.task, stamp.task == host_task ? 0 : stamp.block);
}

bool overlap(const FlagAccess& one, const FlagAccess& other) {
  return one.begin < other.end && other.begin < one.end;
}

/// Follows the news of one access through the log, as if every flag had its fences.
class News {
 public:
  explicit News(const Stamp& origin) : origin_(origin) {}

  void see(const FlagAccess& access) {
    if (access.raises) {
      see_raise(access);
    } else {
      see_poll(access);
    }
  }

  /// The first flag on its way to this actor that had no fence.
  [[nodiscard]] std::optional<UnfencedFlag> unfenced_flag_to(const Stamp& reader) const {
    const auto heard = heard_.find(actor_of(reader));
    return heard == heard_.end() ? std::nullopt : heard->second.unfenced;
  }

 private:
  struct Hearing {
    Stamp stamp;
    std::optional<UnfencedFlag> unfenced;
  };
  struct Telling {
    const FlagAccess* raise = nullptr;
    Hearing teller;
  };

  void see_raise(const FlagAccess& raise) {
    if (actor_of(raise.stamp) != actor_of(origin_)) {
      const auto heard = heard_.find(actor_of(raise.stamp));
      if (heard != heard_.end()) told_.emplace(raise.begin, Telling{&raise, heard->second});
    } else if (raise.stamp.time <= origin_.time) {
      sites_before_origin_.insert(raise.stamp.site);
    } else if (has_waited_for_origin(raise)) {
      told_.emplace(raise.begin, Telling{&raise, {origin_}});
    }
  }

  /// If not, a barrier is missing, and no fence would help.
  [[nodiscard]] bool has_waited_for_origin(const FlagAccess& raise) const {
    return raise.block_met_at > origin_.time ||
           (raise.stamp.warp() == origin_.warp() &&
            (raise.warp_met_at > origin_.time || exec::has_lane(raise.lanes, origin_.lane())));
  }

  void see_poll(const FlagAccess& poll) {
    const auto next = told_.lower_bound(poll.end);
    if (next == told_.begin() || actor_of(poll.stamp) == actor_of(origin_)) return;
    const auto& [raise, teller] = std::prev(next)->second;
    if (!overlap(*raise, poll)) return;
    // An atomic that a loop runs before its work, as well as after, hands out tickets.
    if (poll.stamp.task == origin_.task && poll.stamp.site == raise->stamp.site &&
        sites_before_origin_.contains(poll.stamp.site)) {
      return;
    }

    Hearing hearing{poll.stamp, teller.unfenced};
    const auto has_fenced = [&](exec::Scope scope) {
      return covers_in_block(raise->fenced[static_cast<std::size_t>(scope)], teller.stamp);
    };
    // Only a kernel's stores say how they were fenced. All others need no fence.
    if (!hearing.unfenced && raise->lanes != 0 &&
        !has_fenced(std::max(scope_between(raise->stamp, poll.stamp), exec::Scope::device))) {
      using enum UnfencedFlag::Lack;
      hearing.unfenced = {has_fenced(exec::Scope::block) ? wider_fence : writers_fence,
                          raise->stamp, poll.stamp};
    }
    heard_.emplace(actor_of(poll.stamp), hearing);
  }

  Stamp origin_;
  std::set<unsigned> sites_before_origin_;
  std::map<std::uintptr_t, Telling> told_;  ///< By the flag's address.
  std::map<Actor, Hearing> heard_;
};

}  // namespace

void FlagLog::add(const FlagAccess& access) {
  if (access.raises || polled_since_raise_.size() == flag_accesses_kept)
    polled_since_raise_.clear();
  // A spinning thread learns nothing new, and must not crowd the others out.
  if (!access.raises && !polled_since_raise_.add(actor_of(access.stamp), access.begin)) {
    return;
  }
  if (accesses_.size() == flag_accesses_kept) accesses_.pop_front();
  accesses_.push_back(access);
}

std::optional<UnfencedFlag> FlagLog::unfenced_raise(const Stamp& earlier,
                                                    const Stamp& later) const {
  News news(earlier);
  for (const FlagAccess& access : accesses_) news.see(access);
  // The hook of a host's volatile read runs before the read, which may see a later store.
  for (const FlagAccess& access : accesses_) {
    if (access.stamp.task == host_task && !access.raises) news.see(access);
  }
  return news.unfenced_flag_to(later);
}

std::optional<UnfencedFlag> FlagLog::unfenced_poll(const Stamp& later) const {
  const auto none = accesses_.rend();
  const auto poll = std::find_if(accesses_.rbegin(), none, [&](const FlagAccess& access) {
    return !access.raises && actor_of(access.stamp) == actor_of(later);
  });
  if (poll == none) return std::nullopt;
  const auto raise = std::find_if(poll, none, [&](const FlagAccess& access) {
    return access.raises && overlap(access, *poll) && actor_of(access.stamp) != actor_of(later);
  });
  return UnfencedFlag{UnfencedFlag::Lack::readers_fence,
                      raise == none ? std::nullopt : std::optional(raise->stamp), poll->stamp};
}

}  // namespace hostside::sim
