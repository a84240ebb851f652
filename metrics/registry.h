#pragma once

#include <map>
#include <mutex>
#include <string>

#include "metrics/cached_exposition.h"
#include "support/clock.h"

namespace ibscope::metrics {

// The latest snapshot of each source. Publishing and scraping never wait for each other's work.
class Registry {
 public:
  void publish(const std::string& source, Snapshot snapshot, TimePoint expires);
  // Keeps the last snapshot, and what has been compressed of it, for longer.
  void renew(const std::string& source, TimePoint expires);

  // Of these sources, in this order, those whose snapshots have not expired.
  Expositions gather(const std::vector<std::string>& sources, TimePoint now) const;

 private:
  struct Published {
    std::shared_ptr<const CachedExposition> part;
    TimePoint expires;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Published> entries_;
};

}  // namespace ibscope::metrics
