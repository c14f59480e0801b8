// Ownership of HDF5's handles, its errors as exceptions, and the lock that keeps its calls apart.
#pragma once

#include <hdf5.h>

#include <mutex>
#include <string>
#include <utility>

#include "deephinge/base/error.hpp"

namespace deephinge::data::hdf5 {

/// Held during every use of the library.
inline std::unique_lock<std::recursive_mutex> lock_library() {
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex);
  // The library's own exit handler crashes on a file whose close failed, as it does on a full disk.
  [[maybe_unused]] static const herr_t no_exit_handler = H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// The innermost cause on the library's error stack, without its details.
inline std::string last_cause() {
  std::string cause;
  const auto innermost = [](unsigned depth, const H5E_error2_t* error, void* out) -> herr_t {
    if (depth == 0) *static_cast<std::string*>(out) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &cause);
  const std::string system_error = "error message = '";
  if (const auto found = cause.find(system_error); found != std::string::npos) {
    cause.erase(0, found + system_error.size());
    return cause.substr(0, cause.find('\''));
  }
  return cause.substr(0, cause.find_first_of(":\n"));
}

/// One operation on a file: holds the lock, and turns the library's failures into errors that say what was tried.
class Operation {
 public:
  explicit Operation(std::string what) : lock_(lock_library()), what_(std::move(what)) {}

  template <class Result>
  Result check(Result result) const {
    if (result < 0) fail(last_cause());
    return result;
  }
  Handle own(hid_t id) const { return Handle(check(id)); }
  [[noreturn]] void fail(const std::string& cause) const { throw InputError("{}: {}", what_, cause); }

 private:
  std::unique_lock<std::recursive_mutex> lock_;
  std::string what_;
};

}  // namespace deephinge::data::hdf5
