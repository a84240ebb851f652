#include "metrics/registry.h"

namespace ibscope::metrics {

void Registry::publish(const std::string& source, Snapshot snapshot, TimePoint expires) {
  Published entry{std::make_shared<const CachedExposition>(std::move(snapshot)), expires};
  {
    const std::lock_guard lock(mutex_);
    std::swap(entries_[source], entry);
  }
  if (entry.part) {
    entry.part->stop_sharing();
  }
}

void Registry::renew(const std::string& source, TimePoint expires) {
  const std::lock_guard lock(mutex_);
  if (const auto found = entries_.find(source); found != entries_.end()) {
    found->second.expires = expires;
  }
}

Expositions Registry::gather(const std::vector<std::string>& sources, TimePoint now) const {
  const std::lock_guard lock(mutex_);
  Expositions parts;
  for (const std::string& source : sources) {
    if (const auto found = entries_.find(source); found != entries_.end() && now <= found->second.expires) {
      parts.push_back(found->second.part);
    }
  }
  return parts;
}

}  // namespace ibscope::metrics
