#include "health/cable_advice.h"

#include <fmt/format.h>

#include <algorithm>

#include "fabric/analysis/links.h"
#include "fabric/model/display_names.h"
#include "fabric/physical/fabric_phy.h"
#include "fabric/physical/light.h"
#include "fabric/physical/shared_modules.h"
#include "support/text.h"
#include "support/words.h"

namespace ibscope::health {
namespace {

void append_sentence(std::string& text, const std::string& sentence) {
  text += (text.empty() || sentence.empty() ? "" : " ") + sentence;
}

// Leaves out the sentences that say to replace the cable, since the light tells better.
std::string without_general_remedy(std::string_view advice) {
  std::string rest;
  while (!advice.empty()) {
    const std::string_view sentence = advice.substr(0, std::min(advice.find(". "), advice.size()) + 1);
    advice.remove_prefix(std::min(advice.size(), sentence.size() + 1));
    if (sentence.find("replace the cable") == std::string_view::npos) {
      append_sentence(rest, std::string(sentence));
    }
  }
  return rest;
}

// "serial MT2301, NVIDIA MCP4Y10, 1.5 m passive copper"
std::string module_words(const Module& module) {
  std::string kind(to_string(module.kind));
  std::replace(kind.begin(), kind.end(), '_', ' ');
  std::vector<std::string> parts{
      module.serial.empty() ? "" : "serial " + module.serial,
      std::string(trim(module.vendor + ' ' + module.part_number)),
      std::string(trim((module.length_metres ? fmt::format("{:g} m ", *module.length_metres) : "") + kind))};
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, ", "));
}

class CableAdvice {
 public:
  CableAdvice(const AnalysedTopology& fabric, const FabricCables* cables, const FabricPhy* phy, size_t port)
      : fabric_(fabric), topology_(*fabric.topology), cables_(cables), phy_(phy), ends_{port} {
    if (const std::optional<size_t> peer = cabled_peer(topology_, port)) {
      ends_.push_back(*peer);
    }
  }

  void add_to(Finding& finding) const {
    finding.panel = label_of(ends_.front());
    finding.serial = serial_of(ends_.front());
    if (ends_.size() > 1) {
      finding.peer_panel = label_of(ends_.back());
      finding.peer_serial = serial_of(ends_.back());
    }
    if (!finding.suspects_cable) {
      return;
    }
    append_sentence(finding.summary, why_it_dropped(finding));
    std::string remedies;
    const bool degraded = static_cast<bool>(fabric_.analysis.degraded[ends_.front()]);
    for (size_t end = 0; cables_ != nullptr && end < ends_.size(); ++end) {
      if (const std::optional<WeakLight> weak = weak_light_at(topology_, ends_[end], *cables_, degraded)) {
        append_sentence(finding.summary, light_evidence(*weak, end));
        if (const std::string remedy = light_remedy(*weak, end); remedies.find(remedy) == std::string::npos) {
          append_sentence(remedies, remedy);
        }
      }
    }
    append_sentence(finding.summary, identity());
    if (!remedies.empty()) {
      finding.advice = without_general_remedy(finding.advice);
    }
    append_sentence(finding.advice, remedies);
    append_sentence(finding.advice, shared_module_warning());
  }

 private:
  const Module* module_of(size_t port) const {
    const CableEnd* end = cables_ != nullptr ? cables_->find(topology_.ports()[port].id) : nullptr;
    return end != nullptr ? &end->module : nullptr;
  }
  std::string serial_of(size_t port) const {
    return module_of(port) != nullptr ? module_of(port)->serial : "";
  }
  std::string label_of(size_t port) const { return panel_label(topology_, port, cables_); }

  // An end as someone at the rack finds it: "leaf-1 panel 1/31/2", or "node-7 port 1".
  std::string place(size_t port) const {
    const std::string label = label_of(port);
    return label.empty()
               ? fmt::format("{} port {}", peer_words(topology_, port), topology_.ports()[port].id.number)
               : fmt::format("{} panel {}", peer_words(topology_, port), label);
  }

  // Real names are long, so an end goes by its role wherever that tells it from the other: "the leaf".
  std::string side(size_t port) const {
    const auto role = [this](size_t end) {
      const std::string tier(tier_name(fabric_.analysis.tiers[topology_.node_index_of(end)]));
      return tier.empty() ? std::string(to_string(topology_.node_of(end).kind)) : tier;
    };
    return role(ends_.front()) != role(ends_.back()) ? fmt::format("the {}", role(port)) : place(port);
  }

  std::string identity() const {
    const bool one_piece =
        ends_.size() == 2 && !serial_of(ends_[0]).empty() && serial_of(ends_[0]) == serial_of(ends_[1]);
    std::vector<std::string> places;
    bool is_news = false;
    for (const size_t end : ends_) {
      const std::string module = module_of(end) != nullptr ? module_words(*module_of(end)) : "";
      places.push_back(place(end) + (one_piece || module.empty() ? "" : " (" + module + ')'));
      is_news = is_news || !module.empty() || !label_of(end).empty();
    }
    if (!is_news) {
      return {};
    }
    return fmt::format("The cable{} {} {}.", one_piece ? " (" + module_words(*module_of(ends_[0])) + ')' : "",
                       ends_.size() == 2 ? "joins" : "is in", all_of_them(places));
  }

  // Only a reading of the link as it is now can speak of the drop that the finding is about.
  std::string why_it_dropped(const Finding& finding) const {
    const bool up = topology_.ports()[ends_.front()].link == LinkStatus::kUp;
    if (phy_ == nullptr || (up && !finding.has_drops)) {
      return {};
    }
    std::string text;
    for (const size_t end : ends_) {
      const PortPhy* reading = phy_->find(topology_.ports()[end].id);
      if (reading == nullptr || reading->link_was_up != up) {
        continue;
      }
      std::vector<std::string> parts;
      if (reading->last_down) {
        parts.push_back(fmt::format("the reason for the last drop is \"{}\"", reading->last_down->reason()));
      }
      if (!reading->trouble.empty()) {
        parts.emplace_back(reading->trouble);
      }
      if (!parts.empty()) {
        append_sentence(text, fmt::format("At {}, {}.", side(end), fmt::join(parts, ", and ")));
      }
    }
    return text;
  }

  std::string light_evidence(const WeakLight& weak, size_t end) const {
    const std::string lanes = weak.on_all_lanes ? "all lanes" : lane_words(weak.lanes);
    const auto level = [](double watts) {
      return is_dark(watts) ? "no light" : fmt::format("{:.1f} dBm", to_dbm(watts));
    };
    return fmt::format(
        "On {}, {} gets {}{}.", lanes, side(ends_[end]), level(weak.received),
        weak.sent ? fmt::format(" where {} sends {}", side(ends_[1 - end]), level(*weak.sent)) : "");
  }

  std::string light_remedy(const WeakLight& weak, size_t end) const {
    const bool up = topology_.ports()[ends_[end]].link == LinkStatus::kUp;
    const bool one_piece = module_of(ends_[end])->kind == CableKind::kActiveOptical;
    if (weak.cause == WeakLight::Cause::kUnknown) {
      // A host that is off sends no light either.
      return up && one_piece ? "The cable's optics are weak, and cannot be cleaned: replace it."
             : up ? "Clean the fibre's connectors. If the light stays weak, replace the far module."
                  : "";
    }
    if (weak.cause == WeakLight::Cause::kFarTransmitter && !up && is_dark(weak.sent.value())) {
      return fmt::format("The transmitter at {} is off: check that the port is enabled, and then its module.",
                         side(ends_[1 - end]));
    }
    if (one_piece) {
      return "The cable's optics are weak, and cannot be cleaned: replace it.";
    }
    if (weak.cause == WeakLight::Cause::kFarTransmitter) {
      return fmt::format("The transmitter is weak, not the fibre: replace the module at {}.",
                         side(ends_[1 - end]));
    }
    return weak.on_all_lanes
               ? "The fibre loses the light on all lanes: reseat it at both ends, and look for a "
                 "bend or a break."
               : "The fibre loses the light, not the modules: clean its connectors at both ends, and "
                 "replace it if that does not help.";
  }

  std::string shared_module_warning() const {
    std::string text;
    std::vector<size_t> far_ends_told;
    for (const size_t end : ends_) {
      std::vector<size_t> sharing = ports_sharing_module(fabric_, end, cables_);
      std::erase_if(sharing, [this](size_t other) { return !live_peer(topology_, other); });
      if (sharing.empty()) {
        continue;
      }
      if (std::is_permutation(sharing.begin(), sharing.end(), far_ends_told.begin(), far_ends_told.end())) {
        return text + " So does pulling the other end's.";
      }
      std::vector<std::string> links;
      for (const size_t other : sharing) {
        const size_t far = topology_.peer_of(other).value();
        const bool has_label =
            topology_.node_index_of(other) == topology_.node_index_of(end) && !label_of(other).empty();
        links.push_back(
            fmt::format("from {} to {}", has_label ? "panel " + label_of(other) : place(other), place(far)));
        far_ends_told.push_back(far);
      }
      append_sentence(text, fmt::format("Pulling the module at {} also takes down the link{} {}.", side(end),
                                        links.size() > 1 ? "s" : "", all_of_them(links)));
    }
    return text;
  }

  const AnalysedTopology& fabric_;
  const Topology& topology_;
  const FabricCables* cables_;
  const FabricPhy* phy_;
  std::vector<size_t> ends_;  // The finding's own first.
};

}  // namespace

void add_cable_advice(const FabricState& state, Findings& findings) {
  const auto fabric = state.results.find<AnalysedTopology>();
  const auto cables = state.results.find<FabricCables>();
  const auto phy = state.results.find<FabricPhy>();
  for (Finding& finding : findings) {
    const std::optional<Guid> guid =
        fabric && finding.port ? parse_decimal_or_hex(finding.guid) : std::nullopt;
    const std::optional<size_t> port =
        guid ? fabric->topology->find_port({*guid, static_cast<uint8_t>(finding.port.value_or(0))})
             : std::nullopt;
    if (port) {
      CableAdvice(*fabric, cables.get(), phy.get(), *port).add_to(finding);
    }
  }
}

}  // namespace ibscope::health
