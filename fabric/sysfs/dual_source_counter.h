#pragma once

#include <optional>

#include "fabric/counters/narrow_counter.h"

namespace ibscope::sysfs {

// One exported count, which may have two sources: a file in counters/, and a 64-bit ("wide") twin in
// counters_ext/ or behind a MAD. The two need not agree, since each can be cleared or stuck by itself. So the
// count starts on the wide source if there is one, and changes source only when both show the same value.
// While its source cannot be read and the other disagrees, it is unknown.
class DualSourceCounter {
 public:
  struct Readings {
    std::optional<uint64_t> file = {};
    std::optional<uint64_t> wide = {};
    uint64_t file_maximum = UINT64_MAX;  // Where the file sticks.
    bool accumulate_file = false;        // Otherwise a clear shows as a reset.
  };

  struct Result {
    std::optional<uint64_t> total = {};
    bool saturated = false;
    bool cleared = false;
  };

  Result update(const Readings& readings);
  bool follows_wide() const { return source_ == Source::kWide; }
  bool started() const { return source_ != Source::kNone; }

  // The state to save over a restart, and the methods that restore it.
  const NarrowCounter& file_counter() const { return file_; }
  bool only_wide_will_do() const { return source_ == Source::kWide && file_differs_; }
  void resume_on_file(NarrowCounter saved);
  void resume_on_wide();

 private:
  enum class Source : uint8_t { kNone, kFile, kWide };

  Result follow_file(const Readings& readings);
  Result follow_wide(const Readings& readings);
  bool is_stuck(const Readings& readings) const;

  Source source_ = Source::kNone;
  NarrowCounter file_;
  uint64_t wide_ = 0;
  uint8_t wide_misses_ = 0;
  bool file_differs_ = false;
  bool file_passed_maximum_ = false;
};

}  // namespace ibscope::sysfs
