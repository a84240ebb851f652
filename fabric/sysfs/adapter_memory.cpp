#include "fabric/sysfs/adapter_memory.h"

#include <algorithm>
#include <utility>

namespace ibscope::sysfs {
namespace {

using Adapter = LocalSweep::Adapter;

bool may_be_one_adapter(const Adapter& one, const Adapter& other) {
  return (one.guid == 0 || other.guid == 0 || one.guid == other.guid) &&
         (one.pci_address.empty() || other.pci_address.empty() || one.pci_address == other.pci_address);
}

// The ways to find an adapter again, the surest first.
using AdapterMatch = bool (*)(const Adapter&, const Adapter&);
constexpr std::array<AdapterMatch, 4> kAdapterMatches{
    [](const Adapter& known, const Adapter& seen) {
      return known.name == seen.name && may_be_one_adapter(known, seen);
    },
    // It has been renamed, or another card has replaced it.
    [](const Adapter& known, const Adapter& seen) {
      return !known.pci_address.empty() && known.pci_address == seen.pci_address;
    },
    [](const Adapter& known, const Adapter& seen) { return known.guid != 0 && known.guid == seen.guid; },
    // It has been renamed, and sysfs shows no identity.
    [](const Adapter& known, const Adapter& seen) {
      return known.product == seen.product && may_be_one_adapter(known, seen);
    },
};

// "0000:3b:00", without the function.
std::string_view pci_slot(std::string_view address) {
  return address.substr(0, address.rfind('.'));
}

// Returns whether a loss is still remembered. `since` is set when the loss is new.
bool still_remembered(std::optional<TimePoint>& since, TimePoint now) {
  const TimePoint start = since.value_or(now);
  const bool remembered = now - start < AdapterMemory::kRememberedFor;
  since = remembered ? std::optional(start) : std::nullopt;
  return remembered;
}

}  // namespace

void AdapterMemory::KnownPort::update(LocalSweep::Port& port, TimePoint now) {
  ethernet = port.protocol == Protocol::kEthernet;
  if (port.state == PortState::kActive) {
    in_use = true;
    inactive_since.reset();
  } else if (port.state && in_use) {
    in_use = still_remembered(inactive_since, now);
  }
  port.inactive_since = inactive_since;

  if (port.state != PortState::kActive || !port.rate) {
    return;
  }
  if (fastest && port.rate->bytes_per_second() < fastest->bytes_per_second() &&
      still_remembered(slower_since, now)) {
    port.faster_before = fastest;
  } else {
    fastest = port.rate;
    slower_since.reset();
  }
}

void AdapterMemory::Known::update(const Adapter& seen, LocalSweep& sweep) {
  Adapter before = std::exchange(adapter, seen);
  // The files of a device that is on its way out fail.
  if (adapter.guid == 0) {
    adapter.guid = before.guid;
  }
  if (adapter.pci_address.empty()) {
    adapter.pci_address = std::move(before.pci_address);
  }
  missing_since.reset();
  for (LocalSweep::Port& port : sweep.ports) {
    if (port.device == seen.name) {
      ports[port.id.number].update(port, sweep.time);
    }
  }
}

// A sub-device shares its parent's PCI function, and bonding makes one device of a card's Ethernet functions.
bool AdapterMemory::Known::lives_on_in(const Adapter& other) const {
  const bool ethernet =
      std::any_of(ports.begin(), ports.end(), [](const auto& port) { return port.second.ethernet; });
  return !adapter.pci_address.empty() &&
         (ethernet ? pci_slot(adapter.pci_address) == pci_slot(other.pci_address)
                   : adapter.pci_address == other.pci_address);
}

std::vector<std::optional<AdapterMemory::Known>> AdapterMemory::take_matches(const LocalSweep& sweep) {
  std::vector<std::optional<Known>> matches(sweep.adapters.size());
  for (const AdapterMatch is_match : kAdapterMatches) {
    for (size_t index = 0; index < matches.size(); ++index) {
      const auto found = std::find_if(known_.begin(), known_.end(), [&](const Known& known) {
        return !matches[index] && is_match(known.adapter, sweep.adapters[index]);
      });
      if (found != known_.end()) {
        matches[index] = std::move(*found);
        known_.erase(found);
      }
    }
  }
  return matches;
}

void AdapterMemory::update(LocalSweep& sweep) {
  std::vector<std::optional<Known>> matches = take_matches(sweep);
  // A device that has not been read under its name may be any of the rest, renamed.
  const bool stranger =
      std::any_of(sweep.unread.begin(), sweep.unread.end(), [&](const UnreadDevice& device) {
        return !device.virtual_function &&
               std::none_of(known_.begin(), known_.end(),
                            [&](const Known& known) { return known.adapter.name == device.name; });
      });

  std::vector<Known> kept;
  for (Known& known : known_) {
    const bool may_be_there =
        !known.missing_since && (stranger || has_device(sweep.unread, known.adapter.name));
    if (may_be_there) {
      kept.push_back(std::move(known));
    } else if (std::none_of(sweep.adapters.begin(), sweep.adapters.end(),
                            [&](const Adapter& other) { return known.lives_on_in(other); }) &&
               still_remembered(known.missing_since, sweep.time)) {
      sweep.missing.push_back({known.adapter, known.missing_since.value_or(sweep.time)});
      kept.push_back(std::move(known));
    }
  }
  for (size_t index = 0; index < matches.size(); ++index) {
    const Adapter& seen = sweep.adapters[index];
    kept.push_back(std::move(matches[index]).value_or(Known{seen}));
    kept.back().update(seen, sweep);
  }
  known_ = std::move(kept);
}

}  // namespace ibscope::sysfs
