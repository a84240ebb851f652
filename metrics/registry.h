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
  // Postpones the expiry of the source's last snapshot, and keeps what has been compressed of it.
  void renew(const std::string& source, TimePoint expires);

  // Returns the snapshots of these sources that have not expired, in the order given.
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
