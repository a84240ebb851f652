#include "fabric/sysfs/dual_source_counter.h"

namespace ibscope::sysfs {
namespace {

// One lost reply is no reason to leave the wide source: a busy counter's two sources may never agree again.
constexpr uint8_t kMissesBeforeLeavingWide = 3;

}  // namespace

DualSourceCounter::Result DualSourceCounter::update(const Readings& readings) {
  // Some vendors' kernels have wider counters under the same names.
  file_passed_maximum_ = file_passed_maximum_ || readings.file > readings.file_maximum;
  if (source_ == Source::kNone) {
    if (!readings.wide && !readings.file) {
      return {};
    }
    source_ = readings.wide ? Source::kWide : Source::kFile;
  }
  return source_ == Source::kWide ? follow_wide(readings) : follow_file(readings);
}

DualSourceCounter::Result DualSourceCounter::follow_file(const Readings& readings) {
  Result result;
  if (readings.file) {
    result.cleared = file_.observe(*readings.file);
    if (!readings.accumulate_file) {
      file_.carried_over = 0;
    }
    result.total = file_.total();
    result.saturated = is_stuck(readings);
  }
  if (readings.wide == file_.total()) {
    source_ = Source::kWide;
    wide_ = file_.total();
    file_ = {};
    follow_wide(readings);
    return {.total = wide_, .cleared = result.cleared};
  }
  return result;
}

DualSourceCounter::Result DualSourceCounter::follow_wide(const Readings& readings) {
  if (readings.wide) {
    const bool cleared = *readings.wide < wide_;
    wide_ = *readings.wide;
    wide_misses_ = 0;
    if (readings.file) {
      file_differs_ = *readings.file != wide_;
    }
    return {.total = wide_, .saturated = wide_ == UINT64_MAX, .cleared = cleared};
  }
  if (wide_misses_ < kMissesBeforeLeavingWide) {
    ++wide_misses_;
  }
  if (readings.file != wide_ || is_stuck(readings)) {
    return {};
  }
  if (wide_misses_ == kMissesBeforeLeavingWide) {
    resume_on_file({.last = wide_});
  }
  return {.total = wide_};
}

bool DualSourceCounter::is_stuck(const Readings& readings) const {
  return readings.file == readings.file_maximum && !file_passed_maximum_;
}

void DualSourceCounter::resume_on_file(NarrowCounter saved) {
  source_ = Source::kFile;
  file_ = saved;
}

// The last wide value is not saved, so the file can stand in only if it reads 0, which is a plain reset.
void DualSourceCounter::resume_on_wide() {
  source_ = Source::kWide;
  file_differs_ = true;
}

}  // namespace ibscope::sysfs
