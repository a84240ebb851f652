#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fabric/model/counter.h"
#include "fabric/model/identity.h"
#include "fabric/model/job_copy.h"
#include "support/clock.h"

namespace ibscope {

enum class EventKind : uint8_t {
  kLinkDown,
  kLinkUnseen,
  kLinkUp,
  kLinkRetrained,
  kErrorBurst,
  kRootBegun,
  kRootEnded,
  kNodeReplaced,
  kCableReplaced,
  kSwitchRestarted,
  kSmMasterChanged,
  kSmStopped,
  kSmStarted,
};

// In the order of EventKind.
inline constexpr std::array<std::string_view, 13> kEventKindNames{
    "link_down",         "link_unseen", "link_up",       "link_retrained", "error_burst",
    "root_begun",        "root_ended",  "node_replaced", "cable_replaced", "switch_restarted",
    "sm_master_changed", "sm_stopped",  "sm_started"};

// Copies, since an event outlives its topology and its table of jobs.
struct NotedNode {
  Guid guid = 0;
  NodeKind kind = NodeKind::kAdapter;
  std::string name = {};
  std::string display_name = {};
  std::string host = {};
  std::string_view tier = {};  // A literal.
};

struct NotedEnd {
  std::shared_ptr<const NotedNode> node = {};
  uint8_t port = 0;  // 0 for the node as a whole.
};

using NotedJobs = std::vector<std::shared_ptr<const JobCopy>>;

// What happened to one link or node, once or repeatedly.
struct Change {
  static constexpr size_t kMostJobs = 1000;  // The latest are kept.

  EventKind kind = EventKind::kLinkDown;
  PortId subject = {};  // Changes of one kind and subject are repeats.
  WallTime first = {};
  WallTime last = {};
  uint64_t count = 1;
  std::string summary = {};  // A sentence about the last time.
  std::vector<NotedEnd> ends = {};
  std::vector<std::string> hosts = {};  // Sorted.
  std::optional<NotedJobs> jobs = {};   // Nothing if the jobs were not known.
  std::map<Counter, uint64_t> errors = {};

  // Takes in a repeat.
  void absorb(const Change& other);
  // Roughly the memory that it holds.
  size_t bytes() const;
};

}  // namespace ibscope
