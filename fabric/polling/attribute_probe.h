#pragma once

#include <optional>

#include "support/backoff.h"

namespace ibscope {

// Whether one device has an optional attribute, and when it may next be asked for it.
//
// A refusal is certain. Silence is not: some devices ignore what they lack, and that looks just like a lost
// MAD. So a failure only ever brings a pause, and leaves the state as it was.
class AttributeProbe {
 public:
  enum class State : uint8_t { kUnknown, kPresent, kRefused };

  State state() const { return state_; }
  bool is_due(TimePoint now) const { return !refused_for_good_ && backoff_.is_due(now); }
  // Counts the failures since the last answer.
  unsigned failures() const { return backoff_.failures(); }

  void note_answer() {
    *this = {};
    state_ = State::kPresent;
  }

  void note_failure(TimePoint now, const Backoff::Policy& policy) { backoff_.fail(now, policy); }

  void note_refusal() {
    state_ = State::kRefused;
    refused_for_good_ = true;
  }

  // Notes a refusal that new firmware may end, so the device is asked again later.
  void note_refusal(TimePoint now, Duration ask_again_after) {
    state_ = State::kRefused;
    backoff_.fail(now, {.first = ask_again_after, .longest = ask_again_after});
  }

  // Call this when the device has a new LID: it may have been silent only because the old LID was wrong.
  void forget_failures() { backoff_.reset(); }

 private:
  Backoff backoff_;
  State state_ = State::kUnknown;
  bool refused_for_good_ = false;
};

}  // namespace ibscope
