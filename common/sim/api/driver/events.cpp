
#include "common/sim/api/driver/driver.hpp"
#include "common/sim/clocks.hpp"

namespace {

std::shared_ptr<Event> event_to_wait_for(CUevent handle) {
  auto event = machine().events.get(handle);
  usable(*event->context);
  forbid_during_capture(*event);
  forbid_unsafe_call_during_capture();
  report_if_owner_destroyed(*event);
  return event;
}

/// An event that has never been recorded stands for no work at all.
std::vector<TaskPtr> work_before(const Event& event) {
  if (event.is_recorded_elsewhere()) {
    Timeline alone;
    const auto wait = std::make_shared<Task>(Task{.work = event.wait_for_last_record(),
                                                  .origin = this_thread().origin,
                                                  .context = event.context});
    queue_on(alone, wait);
    return {wait};
  }
  return event.recorded ? std::vector{event.recorded} : std::vector<TaskPtr>{};
}

const Task& timed_record_of(CUevent handle) {
  const auto event = machine().events.get(handle);
  forbid_during_capture(*event);
  require((event->flags & CU_EVENT_DISABLE_TIMING) == 0,
          "one of the events was created with the flag that disables timing",
          CUDA_ERROR_INVALID_HANDLE);
  require(event->recorded != nullptr, "one of the events has never been recorded",
          CUDA_ERROR_INVALID_HANDLE);
  return *event->recorded;
}

void record_event(CUevent event, CUstream handle) {
  const auto stream = find_stream(handle);
  record(*machine().events.get(event), *stream);
}

}  // namespace

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return driver_call(__func__, [&] {
    Context& context = current_context();
    CUevent& result = output(event);
    require_known_flags(flags,
                        CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS);
    require((flags & CU_EVENT_INTERPROCESS) == 0 || (flags & CU_EVENT_DISABLE_TIMING) != 0,
            "an interprocess event also needs the flag that disables timing");
    tell_expense(Expense::create_event);
    result = machine().events.add(std::make_shared<Event>(
        Event{.context = &context,
              .origin = this_thread().origin,
              .flags = flags,
              .shared = (flags & CU_EVENT_INTERPROCESS) != 0 ? SharedEvent::create() : nullptr}));
  });
}

CUresult cuEventDestroy(CUevent event) {
  return driver_call(__func__, [&] {
    const auto doomed = machine().events.get(event);
    usable(*doomed->context);
    if (doomed->shared && !doomed->is_opened) doomed->shared->mark_as_destroyed();
    machine().events.remove(event);
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return driver_call(__func__, [&] { record_event(event, stream); });
}
HOSTSIDE_PER_THREAD_TWIN(cuEventRecord, _ptsz)

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
  return driver_call(__func__, [&] {
    require_known_flags(flags, CU_EVENT_RECORD_EXTERNAL);
    if (flags == CU_EVENT_RECORD_EXTERNAL) {
      capture_external(*find_stream(stream), {.records = machine().events.get(event)->handle});
    } else {
      record_event(event, stream);
    }
  });
}
HOSTSIDE_PER_THREAD_TWIN(cuEventRecordWithFlags, _ptsz)

CUresult cuEventSynchronize(CUevent event) {
  return driver_call(__func__, [&] {
    const auto work = work_before(*event_to_wait_for(event));
    tell_event_wait(event);
    await(work);
    fail_if_faulted();
  });
}

CUresult cuEventQuery(CUevent event) {
  return driver_call(__func__, [&] {
    const auto asked = event_to_wait_for(event);
    if (asked->is_recorded_elsewhere()) {
      require(asked->shared->ask_after(asked->shared->last_record()),
              "the other process's work has not finished", CUDA_ERROR_NOT_READY);
    } else {
      query(work_before(*asked));
    }
  });
}

/// The time that the simulator took, which says nothing of a GPU's.
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return driver_call(__func__, [&] {
    float& result = output(milliseconds);
    const Task& first = timed_record_of(start);
    const Task& second = timed_record_of(end);
    if (first.context != second.context) {
      fail(CUDA_ERROR_INVALID_HANDLE, "the start event belongs to " + describe(*first.context) +
                                          " and the end event to " + describe(*second.context));
    }
    fail_if_faulted();
    query({machine().events.get(start)->recorded, machine().events.get(end)->recorded});
    result =
        std::chrono::duration<float, std::milli>(second.finished_at - first.finished_at).count();
  });
}

#if CUDA_VERSION < 13000
CUresult cuEventElapsedTime_v2(float* milliseconds, CUevent start, CUevent end) {
  return cuEventElapsedTime(milliseconds, start, end);
}
#endif
