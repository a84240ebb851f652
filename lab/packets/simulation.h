#pragma once

#include <map>

#include "lab/packets/scenario.h"

namespace ibscope::packets {

// Which of the packets that are queued for an output goes next.
enum class Arbitration : uint8_t { kRoundRobin, kOldestFirst };

struct Settings {
  Arbitration arbitration = Arbitration::kRoundRobin;
  size_t warm_up_slots = 1500;
  size_t measured_slots = 12000;
};

enum class Activity : uint8_t { kIdle, kSending, kWaiting };

// What a link did in the measured slots. Each figure is a share of them.
struct LinkRecord {
  double sending = 0;
  double waiting = 0;
  double sending_to_one_host = 0;             // To the host that gets most.
  std::map<size_t, double> waiting_for = {};  // By the link that is to blame.
  // If it was part of a circle of full buffers: the circle's lowest link, which takes the blame for it.
  std::optional<size_t> loop = {};
  std::vector<Activity> history = {};
};

// Returns a record for each link.
std::vector<LinkRecord> simulate(const Scenario& scenario, const Settings& settings = {});

}  // namespace ibscope::packets
