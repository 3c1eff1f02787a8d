#pragma once

#include <cuda.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "common/sim/device/failure.hpp"
#include "common/sim/device/host_thread.hpp"
#include "common/sim/device/origin.hpp"

namespace hostside::sim {

/// Handles are numbers that are never used again, so a stale one can always be recognised.
std::uintptr_t next_handle_value();

[[noreturn]] void used_after_destruction(int code, const std::string& noun,
                                         const Origin& destroyed);

/// What HandleTable does for every kind of object. It has no types, so it is compiled only once.
class UntypedHandleTable {
 public:
  explicit UntypedHandleTable(const char* noun, int error = CUDA_ERROR_INVALID_HANDLE)
      : noun_(noun), error_(error) {}

 protected:
  using Objects = std::map<const void*, std::shared_ptr<void>>;

  void* add_object(std::shared_ptr<void> object);
  [[nodiscard]] std::shared_ptr<void> find_object(const void* handle) const;
  [[nodiscard]] std::shared_ptr<void> get_object(const void* handle) const;
  void remove_object(const void* handle);
  [[nodiscard]] const Objects& objects() const { return live_; }

 private:
  const char* noun_;
  int error_;
  Objects live_;
  std::map<const void*, Origin> destroyed_;
};

/// The objects of one kind that the program holds handles to. A loop visits them, oldest first.
template <typename Handle, typename Object>
class HandleTable : public UntypedHandleTable {
 public:
  using UntypedHandleTable::UntypedHandleTable;

  Handle add(const std::shared_ptr<Object>& object) {
    return object->handle = static_cast<Handle>(add_object(object));
  }

  [[nodiscard]] std::shared_ptr<Object> find(Handle handle) const {
    return std::static_pointer_cast<Object>(find_object(handle));
  }

  /// Fails the call unless the handle is live.
  [[nodiscard]] std::shared_ptr<Object> get(Handle handle) const {
    return std::static_pointer_cast<Object>(get_object(handle));
  }

  void remove(Handle handle) { remove_object(handle); }

  template <typename Predicate>
  void remove_if(Predicate doomed) {
    for (Iterator entry = begin(); entry != end();) {
      const Object& object = *entry;
      ++entry;
      if (doomed(object)) remove(object.handle);
    }
  }

  struct Iterator {
    Objects::const_iterator entry;

    Object& operator*() const { return *static_cast<Object*>(entry->second.get()); }
    void operator++() { ++entry; }
    bool operator==(const Iterator&) const = default;
  };
  [[nodiscard]] Iterator begin() const { return {objects().begin()}; }
  [[nodiscard]] Iterator end() const { return {objects().end()}; }
};

}  // namespace hostside::sim
