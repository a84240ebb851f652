#pragma once

#include <mutex>
#include <optional>

namespace ibscope {

// A value that is worked out from an immutable object when the first thread asks for it. A copy starts empty,
// since the copy of that object may yet be changed.
template <typename T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy& /*other*/) noexcept {}
  Lazy& operator=(const Lazy&) = delete;

  const T& get(const auto& work_out) const {
    const std::lock_guard lock(mutex_);
    if (!value_) {
      value_.emplace(work_out());
    }
    return *value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<T> value_;
};

}  // namespace ibscope
