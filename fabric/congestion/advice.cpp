#include <fmt/core.h>

#include "fabric/congestion/diagnosis.h"
#include "fabric/model/display_names.h"
#include "support/words.h"

namespace ibscope {
namespace {

class Adviser {
 public:
  Adviser(const Topology& topology, const Root& root)
      : topology_(topology),
        root_(root),
        port_(port_words(topology_, root.port)),
        peer_(peer_words(topology, topology.peer_of(root.port).value())) {}

  std::string finding() const {
    switch (root_.cause) {
      case Cause::kSlowReceiver:
        return fmt::format(
            "{} takes data more slowly than {} offers it: check that node's PCIe link, memory bandwidth and "
            "NUMA placement, and whether it hangs.",
            peer_, port_);
      case Cause::kReceiverLinkFull:
        return receiver_link_full();
      case Cause::kOversubscribed:
        return fmt::format(
            "The link from {} to {} is {}, and other links have little room for its traffic: place the jobs "
            "that use it closer together, or add links.",
            port_, peer_, fullness());
      case Cause::kUnevenRouting:
        return fmt::format(
            "The link from {} to {} is {} while its sibling links run at {}: check the routing engine, "
            "or turn on adaptive routing.",
            port_, peer_, fullness(), format_share(root_.evidence.sibling_utilisation.value_or(0)));
      case Cause::kDegradedLink:
        return degraded_link();
      case Cause::kCreditLoop:
        return fmt::format(
            "{} is one of {} ports that wait for each other in a circle and move almost no data: check the "
            "routes for a credit loop, and use a deadlock-free routing engine.",
            port_, root_.evidence.loop.size());
      case Cause::kUnknown:
        break;
    }
    return fmt::format("{} waits for {}, {}.", port_, peer_, blind_spot());
  }

  std::string doubt() const {
    const std::vector<size_t>& rivals = root_.evidence.rivals;
    if (root_.cause == Cause::kUnknown) {
      return "a reading was lost";
    }
    if (root_.stalled_victims() == 0) {
      return "the waits behind it are of unknown length, or their counters are stuck";
    }
    return rivals.empty() ? "the stalls are too slight to trace with certainty"
                          : fmt::format("{} would explain the stalls nearly as well", first_and_more(rivals));
  }

 private:
  std::string first_and_more(const std::vector<size_t>& ports) const {
    return port_words(topology_, ports.front()) +
           (ports.size() > 1 ? fmt::format(" and {} more", ports.size() - 1) : "");
  }

  std::string fullness() const {
    return root_.intermittent ? fmt::format("full in bursts ({} on average)",
                                            format_share(root_.evidence.utilisation.value_or(0)))
                              : "full";
  }

  std::string receiver_link_full() const {
    const size_t last = root_.evidence.receiver_port.value_or(root_.port);
    return fmt::format(
        "{} is sent to {} than its link from {} can carry{}: spread the traffic over more receivers, pace "
        "the senders, or give it a faster link.",
        root_.intermittent ? "In bursts, more" : "More",
        peer_words(topology_, topology_.peer_of(last).value()), port_words(topology_, last),
        last == root_.port ? "" : fmt::format(", and the senders meet at {}", port_));
  }

  std::string degraded_link() const {
    const std::optional<LinkRate>& rate = topology_.ports()[root_.port].rate;
    if (const Degradation& degradation = root_.evidence.degradation; degradation && rate) {
      return fmt::format("The link from {} to {} holds traffic up and runs at {} instead of {}. {}", port_,
                         peer_, to_string(*rate), to_string(degradation.proper_rate), degradation.remedy());
    }
    return fmt::format("The link from {} to {} is {}, and sibling links are down or missing: restore them.",
                       port_, peer_, fullness());
  }

  std::string blind_spot() const {
    const std::vector<size_t>& blind = root_.evidence.blind_ports;
    if (root_.evidence.next_switch_silent) {
      return "whose counters could not be read: check that switch";
    }
    if (blind.empty()) {
      return "where no port sends or waits for long enough to explain it: check the cable and that switch";
    }
    return fmt::format(
        "and the waits of {} cannot be measured: look there, and if a counter is stuck, turn on "
        "--collector.perf.reset-saturating",
        first_and_more(blind));
  }

  const Topology& topology_;
  const Root& root_;
  std::string port_;
  std::string peer_;
};

}  // namespace

std::string advice(const Topology& topology, const Root& root) {
  const Adviser adviser(topology, root);
  std::string text = adviser.finding();
  if (root.suspected) {
    text += fmt::format(" This is only suspected: {}.", adviser.doubt());
  }
  if (root.evidence.virtual_lanes.value_or(1) > 1) {
    text += fmt::format(
        " The port uses {} virtual lanes, so some waiting may come from VL arbitration rather than from a "
        "lack of credits.",
        *root.evidence.virtual_lanes);
  }
  if (root.evidence.tick_rule_wrong) {
    text +=
        " Some ports here wait for longer than is possible, so their tick length is wrong and the stalls are "
        "overstated.";
  }
  return text;
}

}  // namespace ibscope
