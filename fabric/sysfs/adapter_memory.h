#pragma once

#include "fabric/sysfs/local_sweep.h"

namespace ibscope::sysfs {

// Remembers this host's adapters from one reading to the next, to tell what has been lost. An adapter is
// known by its GUID and its PCI address, so a new name is no loss. Virtual functions are not remembered.
class AdapterMemory {
 public:
  // After this long, a loss is taken to be meant. It counts from the reading that found the loss, since the
  // reading before may be any time ago.
  static constexpr std::chrono::hours kRememberedFor{24};

  // Fills in the sweep's `missing`, and its ports' `inactive_since` and `faster_before`.
  void update(LocalSweep& sweep);

 private:
  struct KnownPort {
    bool in_use = false;
    bool ethernet = false;
    std::optional<TimePoint> inactive_since;
    std::optional<LinkRate> fastest;
    std::optional<TimePoint> slower_since;

    void update(LocalSweep::Port& port, TimePoint now);
  };

  struct Known {
    LocalSweep::Adapter adapter;
    std::map<uint8_t, KnownPort> ports = {};
    std::optional<TimePoint> missing_since = {};

    void update(const LocalSweep::Adapter& seen, LocalSweep& sweep);
    bool lives_on_in(const LocalSweep::Adapter& other) const;
  };

  // Takes out of `known_` what is known of each of the sweep's adapters, in their order.
  std::vector<std::optional<Known>> take_matches(const LocalSweep& sweep);

  std::vector<Known> known_;
};

}  // namespace ibscope::sysfs
