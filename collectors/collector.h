#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "metrics/snapshot.h"
#include "support/clock.h"
#include "support/flag.h"

namespace ibscope {

struct Context;

struct Collected {
  metrics::Snapshot snapshot = {};
  // If set, the run counts as failed, and the snapshot is served all the same.
  std::string failure = {};
  // Instead of a snapshot: the last one still holds.
  bool unchanged = false;
};

// Apart from reload(), each collector is only ever called from one thread at a time.
class Collector {
 public:
  virtual ~Collector() = default;

  // May throw: the run then counts as failed, and the last snapshot is served until it is too old.
  virtual Collected collect(const Deadline& deadline) = 0;

  // For work that must not hold up publishing. It has until the next run is due.
  virtual void between_runs(const Deadline& /*next_run*/) {}

  // Reads its files again, for the next run, and says what is wrong with those that it does not take. A run
  // may be under way.
  virtual std::vector<std::string> reload() { return {}; }
};

enum class Trigger : uint8_t {
  kInterval,
  kInput,   // After each run of the input, failed or not. It compares one with the next.
  kScrape,  // When a scrape finds the last snapshot older than the interval.
};

// How far a collector reaches, which decides whether --local-only and --topology.file leave it on.
enum class Reach : uint8_t { kThisHost, kFabric, kFabricBySmp };

struct Schedule {
  Trigger trigger = Trigger::kInterval;
  Duration interval = {};
  Duration timeout = {};
  // If not 0, runs are spaced so that they take no more than this share of the time, and further apart after
  // each failure.
  double max_time_share = 0;
};

struct CollectorSpec {
  std::string name;
  std::string summary;  // For --help.
  bool on_by_default = true;
  Reach reach = Reach::kFabric;
  // The collector whose results it needs. That one runs first, even if its own metrics are turned off.
  std::string input = {};
  Schedule schedule;
  // With their full names. The on and off switches and those of the schedule are added for every collector.
  std::vector<Flag> flags = {};
  // Whether its own flags, once set, amount to asking for it.
  std::function<bool()> implied = [] { return false; };
  // Called after the flags are set. Throws Error for a bad setting or file, which stops the start.
  std::function<std::unique_ptr<Collector>(Context&)> create;
};

}  // namespace ibscope
