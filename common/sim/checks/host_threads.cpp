#include "common/sim/checks/host_threads.hpp"

#include <unistd.h>

#include <algorithm>

#include "common/sim/device/host_thread.hpp"

namespace hostside::sim {
namespace {

thread_local std::optional<std::uint32_t> own_thread_number;

}  // namespace

Clock ThreadClock::release() {
  Clock released = known;
  known = known.with(actor(), ++time);
  return released;
}

HostThreads::HostThreads() {
  while (threads_.size() <= host_functions) add_thread();
}

ThreadClock& HostThreads::add_thread() {
  ThreadClock& thread = threads_.emplace_back();
  thread.number = static_cast<std::uint32_t>(threads_.size() - 1);
  thread.known = Clock().with(thread.actor(), thread.time);
  return thread;
}

ThreadClock& HostThreads::caller() {
  if (!own_thread_number) {
    own_thread_number = this_thread().in_host_function ? host_functions : main_thread;
    if (own_thread_number == main_thread && gettid() != getpid()) count_all_as_one();
  }
  return numbered(*own_thread_number);
}

void HostThreads::on_atomic(std::uintptr_t address, HostAccess access) {
  ThreadClock& thread = caller();
  if (is_write(access)) {
    const Clock released =
        access == HostAccess::release_write ? thread.release() : thread.at_release_fence;
    if (released.empty()) return;
    Released& at_address = released_at_[address];
    at_address.clock.join(released);
    if (thread.releases_to_note > 0 && may_race()) {
      --thread.releases_to_note;
      at_address.hand_over = {host_task, thread.number, thread.time, current_stack()};
    }
  } else if (const auto released = released_at_.find(address); released != released_at_.end()) {
    const auto& [clock, hand_over] = released->second;
    (access == HostAccess::acquire_read ? thread.known : thread.after_acquire_fence).join(clock);
    if (hand_over.task != 0 && hand_over.block != thread.number) thread.hand_over = hand_over;
  }
}

std::uint32_t HostThreads::will_start_thread() {
  const Clock released = caller().release();
  // A new thread may go on where an earlier one ended. That keeps clocks short.
  const auto ended = std::ranges::find_if(threads_, [&](const ThreadClock& thread) {
    return thread.life == ThreadClock::Life::joined && released[thread.actor()] >= thread.time;
  });
  ThreadClock& thread = ended != threads_.end() ? *ended : add_thread();
  thread = {.number = thread.number, .time = thread.time + 1, .life = ThreadClock::Life::joined};
  thread.known = released.with(thread.actor(), thread.time);
  set_life(thread, ThreadClock::Life::running);
  return thread.number;
}

void HostThreads::begins_as(std::uint32_t number) { own_thread_number = number; }

std::uint32_t HostThreads::thread_with_id(pthread_t id) {
  const auto entry = by_id_.find(id);
  return entry == by_id_.end() ? main_thread : entry->second;
}

void HostThreads::has_joined(std::uint32_t number) {
  if (number == main_thread) return;
  caller().known.join(threads_[number].known);
  set_life(threads_[number], ThreadClock::Life::joined);
}

void HostThreads::caller_only_helps() {
  if (own_thread_number > host_functions) {
    set_life(threads_[*own_thread_number], ThreadClock::Life::helper);
  }
}

void HostThreads::on_host_function_queued() {
  has_host_functions_ = true;
  update_may_race();
}

void HostThreads::count_all_as_one() {
  ThreadClock& everyone = threads_[main_thread];
  for (const ThreadClock& thread : threads_) {
    everyone.known.join(thread.known);
    everyone.after_acquire_fence.join(thread.after_acquire_fence);
    everyone.at_release_fence.join(thread.at_release_fence);
  }
  are_one_ = true;
  update_may_race();
}

void HostThreads::set_life(ThreadClock& thread, ThreadClock::Life life) {
  if (thread.life == ThreadClock::Life::running) --others_running_;
  if (life == ThreadClock::Life::running) ++others_running_;
  thread.life = life;
  update_may_race();
}

void HostThreads::update_may_race() const {
  races_are_possible = !are_one_ && (others_running_ > 0 || has_host_functions_);
}

}  // namespace hostside::sim
