#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/analysis/degraded.h"
#include "fabric/bursts/burst_report.h"
#include "fabric/counters/rates.h"

// Ports and nodes are indices into the topology of the rates that were diagnosed.
namespace ibscope {

struct TopologyAnalysis;

struct CongestionThresholds {
  double stalled = 0.05;  // Share of the time spent waiting.
  double busy = 0.85;     // Share of the capacity in use.
};

enum class Cause : uint8_t {
  kSlowReceiver,
  kReceiverLinkFull,
  kOversubscribed,
  kUnevenRouting,
  kDegradedLink,
  kCreditLoop,
  kUnknown,
};

// In the order of Cause.
inline constexpr std::array<std::string_view, 7> kCauseNames{
    "slow_receiver", "receiver_link_full", "oversubscribed", "uneven_routing",
    "degraded_link", "credit_loop",        "unknown"};

constexpr std::string_view to_string(Cause cause) {
  return kCauseNames.at(static_cast<size_t>(cause));
}

// A port that waits because of a root further downstream.
struct Victim {
  size_t port = 0;
  // PortXmitWait rises or is stuck, but how long the port waits is unknown. The next two are then empty.
  bool suspected = false;
  std::optional<double> stall_share = {};
  std::optional<double> lost_bytes_per_second = {};
  // The senders held up: the port's own node or, for a switch, those of its end nodes that wait.
  std::vector<size_t> end_nodes = {};
};

// An adapter's port whose own waits show that it is held up.
struct HeldSender {
  size_t port = 0;
  // The share of the time for which the root held it up. If the length of its ticks is unknown, this is
  // estimated from the other adapters of its model, and is empty for a suspected root.
  std::optional<double> share = {};
  bool share_estimated = false;
};

struct Evidence {
  std::optional<double> utilisation = {};
  std::optional<double> stall_share = {};
  // Ports that send into the root's switch and can reach the root: those known to stall, and those that may.
  size_t stalled_feeders = 0;
  size_t suspected_feeders = 0;

  // For a link between switches: the other working links that could carry its traffic.
  size_t siblings = 0;
  std::optional<double> sibling_utilisation = {};  // Of all the siblings together.
  bool siblings_lost = false;
  Degradation degradation = {};

  // Other ports of its switch that explain the stalls nearly as well. Only for a suspected root.
  std::vector<size_t> rivals = {};
  // For a link between switches whose traffic all goes to one end node: the port that faces that node.
  std::optional<size_t> receiver_port = {};

  std::vector<size_t> loop = {};  // The ports of a credit loop, in the direction of travel.
  // For Cause::kUnknown: the next switch could not be read, or these ports of it do not show their waits.
  bool next_switch_silent = false;
  std::vector<size_t> blind_ports = {};

  // From a fast reading: how busy the port was in the moments when its feeders waited.
  std::optional<double> utilisation_in_bursts = {};

  std::optional<unsigned> virtual_lanes = {};  // How many VLs the port's SLs map to.
  bool tick_rule_wrong = false;                // PortRates says so of the root or a victim.
};

// A port where congestion starts.
struct Root {
  size_t port = 0;
  Cause cause = Cause::kUnknown;
  bool suspected = false;  // The evidence is thin, or fits other ports as well. Never page for it.
  bool fading = false;     // The last sweep did not show it like this; the figures are from the one before.
  bool intermittent = false;  // It holds traffic up for only part of the time.
  Evidence evidence = {};
  std::vector<Victim> victims = {};           // The greatest loss first, the suspected ones last.
  std::vector<HeldSender> held_senders = {};  // The longest wait first.
  // If its feeders are all victims of other roots on its switch: the end nodes that those hold up.
  std::vector<size_t> shared_senders = {};
  // Link capacity spent waiting, at the root and its victims. If no wait was measured, it is estimated from
  // the adapters' ticks for a confirmed root, and unknown for a suspected one.
  std::optional<double> lost_bytes_per_second = {};
  // The end node that the port faces, else the end nodes that send or receive at the lower end of its link.
  std::vector<size_t> end_nodes = {};

  // Counts the victims that are not merely suspected.
  size_t stalled_victims() const;
  // The end nodes of all its victims. Some may be listed twice.
  std::vector<size_t> behind_victims() const;
  // The end nodes that it holds up or, if no adapter shows that, may hold up. Some may be listed twice.
  std::vector<size_t> senders(const Topology& topology) const;
};

// The greatest loss comes first, and suspected roots last. Where the loss does not decide, a degraded link
// goes first, and then a root with held senders.
void sort_worst_first(std::vector<Root>& roots);

// Follows stalls downstream to their roots, and returns them worst first. If
// `analysis` is null it is computed here, without any expected cabling. `bursts` may be null.
std::vector<Root> diagnose(const FabricRates& rates, const CongestionThresholds& thresholds = {},
                           const TopologyAnalysis* analysis = nullptr, const BurstReport* bursts = nullptr);

struct Diagnosis {
  std::vector<Root> roots;
  // The switches whose ports are worth a fast reading, the one with the longest stall first.
  std::vector<BurstSuspect> suspects;
};

Diagnosis diagnose_with_suspects(const FabricRates& rates, const CongestionThresholds& thresholds = {},
                                 const TopologyAnalysis* analysis = nullptr,
                                 const BurstReport* bursts = nullptr);

// Returns what is wrong and what to do about it. The text includes node names, which come from the fabric.
std::string advice(const Topology& topology, const Root& root);

}  // namespace ibscope
