#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "fabric/model/topology.h"

namespace ibscope::collectors {

// Caches one value for each topology that is still in use, since slow collectors hold on to older topologies.
// A value must not own its topology, or neither would be freed. Safe to use from any thread.
template <typename T>
class PerTopology {
 public:
  // Returns the topology's value. If there is none, `make` builds it from the newest cached value, or null.
  T of(const std::shared_ptr<const Topology>& topology, const auto& make) {
    const std::lock_guard lock(mutex_);
    std::erase_if(values_, [](const auto& kept) { return kept.first.expired(); });
    for (const auto& [key, value] : values_) {
      if (key.lock() == topology) {
        return value;
      }
    }
    return values_.emplace_back(topology, make(values_.empty() ? nullptr : &values_.back().second)).second;
  }

 private:
  std::mutex mutex_;
  std::vector<std::pair<std::weak_ptr<const Topology>, T>> values_;
};

}  // namespace ibscope::collectors
