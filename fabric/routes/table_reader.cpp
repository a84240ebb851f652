#include "fabric/routes/table_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.h"
#include "support/words.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;

constexpr uint32_t kLidsPerBlock = 64;
constexpr Backoff::Policy kPauseAfterIgnoredVendorSmp{.first = 1h, .longest = 24h, .failures_forgiven = 1};

}  // namespace

void TableReader::want_all_blocks() {
  const Topology& topology = scope_.topology;
  for (const Port& port : topology.ports()) {
    for (Lid lid = port.lid; lid < port.lid + (1U << port.lmc) && is_unicast(lid); ++lid) {
      common_blocks_.insert(lid / kLidsPerBlock);
    }
  }
  const size_t lids = common_blocks_.empty() ? 0 : (*common_blocks_.rbegin() + size_t{1}) * kLidsPerBlock;
  const size_t switches = std::count_if(topology.nodes().begin(), topology.nodes().end(),
                                        [](const Node& node) { return node.is_switch(); });
  if (switches * lids > kMostTableEntries) {
    throw Error(fmt::format("{} with {} each are over the limit of {}; ibscope path works without --url",
                            count_of(switches, "switch"), count_of(lids, "LID"),
                            count_of(kMostTableEntries, "route")));
  }
}

bool TableReader::read(std::span<const Endpoint> group, std::span<BackgroundScan::Response> responses) {
  drafts_.clear();
  Batch batch([&](const Request& request, const Reply& reply) { handle(request, reply, batch); },
              Priority::kBackground);
  for (const Endpoint& endpoint : group) {
    if (scope_.topology.nodes()[endpoint.node].is_switch()) {
      batch.add({.lid = endpoint.lid, .attribute = smp_attribute::kSwitchInfo, .tag = drafts_.size()});
    }
    const ForwardingTable* so_far = result_.find(endpoint.id.guid);
    drafts_.push_back({endpoint.node, so_far != nullptr ? *so_far : ForwardingTable()});
  }
  if (!scope_.smp.run(batch, scope_.deadline)) {
    return false;
  }
  std::transform(drafts_.begin(), drafts_.end(), responses.begin(),
                 [](const Draft& draft) { return draft.response; });
  return true;
}

void TableReader::keep(size_t member) {
  const Draft& draft = drafts_[member];
  if (draft.table.size() == 0) {
    return;
  }
  const Guid guid = scope_.topology.nodes()[draft.node].guid;
  const ForwardingTable* before = scope_.previous != nullptr ? scope_.previous->find(guid) : nullptr;
  // The copy has no spare capacity.
  result_.by_switch[guid] = before != nullptr && *before == draft.table
                                ? scope_.previous->by_switch.at(guid)
                                : std::make_shared<const ForwardingTable>(draft.table);
}

bool TableReader::read_along(std::span<const PathRequest> paths) {
  const std::vector<Endpoint> endpoints = pollable_endpoints_of(scope_.topology);
  std::set<std::pair<size_t, uint32_t>> asked;
  do {
    blocks_by_node_.clear();
    for (const PathRequest& request : paths) {
      const Path path = trace_path(scope_.topology, result_, request);
      const uint32_t block = request.to.lid / kLidsPerBlock;
      if (path.outcome == PathOutcome::kUnknown && asked.emplace(path.last_node, block).second) {
        blocks_by_node_[path.last_node].insert(block);
      }
    }
    std::vector<Endpoint> group;
    std::copy_if(endpoints.begin(), endpoints.end(), std::back_inserter(group),
                 [&](const Endpoint& endpoint) { return blocks_by_node_.contains(endpoint.node); });
    std::vector<BackgroundScan::Response> responses(group.size());
    if (!read(group, responses)) {
      return false;
    }
    for (size_t member = 0; member < group.size(); ++member) {
      keep(member);
    }
  } while (!blocks_by_node_.empty());
  return true;
}

void TableReader::handle(const Request& request, const Reply& reply, Batch& batch) {
  using Response = BackgroundScan::Response;
  Draft& draft = drafts_[request.tag];
  if (request.attribute == smp_attribute::kSwitchInfo) {
    draft.response = reply.outcome == Outcome::kSilent ? Response::kIgnored : Response::kAnswered;
    if (reply.ok()) {
      draft.top = switch_info_field::kLinearFdbTop.read(reply.data);
      ask_for_table(request, batch);
    }
  } else if (request.attribute != smp_attribute::kLinearForwardingTable) {
    handle_adaptive_routing(request, reply, batch);
  } else if (reply.ok()) {
    accept_block(request.modifier, reply.data, draft);
  }
}

void TableReader::ask_for_table(const Request& switch_info, Batch& batch) {
  Draft& draft = drafts_[switch_info.tag];
  const auto own = blocks_by_node_.find(draft.node);
  for (const uint32_t block : own != blocks_by_node_.end() ? own->second : common_blocks_) {
    if (block * kLidsPerBlock > draft.top) {
      accept_block(block, {}, draft);
    } else {
      batch.add({.lid = switch_info.lid,
                 .attribute = smp_attribute::kLinearForwardingTable,
                 .modifier = block,
                 .tag = switch_info.tag});
    }
  }
  // Another vendor may give these attributes another meaning.
  const Node& node = scope_.topology.nodes()[draft.node];
  if (node.vendor_id == kMellanoxVendorId && scope_.probes[node.guid].is_due(scope_.clock.now())) {
    batch.add({.lid = switch_info.lid,
               .attribute = smp_attribute::kMellanoxGeneralInfo,
               .modifier = general_info_field::kCapabilitiesModifier,
               .tag = switch_info.tag});
  }
}

void TableReader::handle_adaptive_routing(const Request& request, const Reply& reply, Batch& batch) {
  namespace field = adaptive_routing_info_field;
  Draft& draft = drafts_[request.tag];
  AttributeProbe& probe = scope_.probes[scope_.topology.nodes()[draft.node].guid];
  if (!reply.ok()) {
    probe.note_failure(reply.time, kPauseAfterIgnoredVendorSmp);
  } else if (request.attribute == smp_attribute::kMellanoxAdaptiveRoutingInfo) {
    draft.table.adaptive =
        field::kEnabled.read(reply.data) != 0 || field::kHashBasedForwardingEnabled.read(reply.data) != 0;
    probe.note_answer();
  } else if (general_info_field::kAdaptiveRoutingCapabilities.read(reply.data) == 0) {
    draft.table.adaptive = false;
    probe.note_answer();
  } else {
    batch.add(
        {.lid = request.lid, .attribute = smp_attribute::kMellanoxAdaptiveRoutingInfo, .tag = request.tag});
  }
}

// `data` may be empty for a block that is wholly above the top.
void TableReader::accept_block(uint32_t block, Bytes data, Draft& draft) {
  for (uint32_t entry = kLidsPerBlock; entry-- > 0;) {
    const auto lid = static_cast<Lid>(block * kLidsPerBlock + entry);
    draft.table.set(lid, lid <= draft.top ? data[entry] : ForwardingTable::kNoRoute);
  }
}

}  // namespace ibscope
