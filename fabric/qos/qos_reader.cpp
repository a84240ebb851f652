#include "fabric/qos/qos_reader.h"

#include <algorithm>

namespace ibscope {
namespace {

// Each table has two blocks, numbered from these.
constexpr uint32_t kFirstLowBlock = 1;
constexpr uint32_t kFirstHighBlock = 3;

}  // namespace

QosReader::QosReader(const Topology& topology, Engine& smp, bool all_input_ports, const Deadline& deadline)
    : topology_(topology), smp_(smp), all_input_ports_(all_input_ports), deadline_(deadline) {
  result_.profile_of_port.resize(topology.ports().size());
  result_.supported_vls.resize(topology.ports().size());
}

bool QosReader::read(std::span<const Endpoint> group, std::span<BackgroundScan::Response> responses) {
  drafts_.clear();
  first_draft_ = {0};
  Batch batch([&](const Request& request, const Reply& reply) { handle(request, reply, batch); },
              Priority::kBackground);
  for (size_t member = 0; member < group.size(); ++member) {
    for (const size_t port : group[member].ports) {
      if (has_qos_settings(topology_, port)) {
        drafts_.push_back({port});
      }
    }
    first_draft_.push_back(drafts_.size());
    if (drafts_of(member).size() > 1) {
      // Ask for NodeInfo first. A batch allows more timeouts to a node that has answered, so a few bad ports
      // then cannot make the whole switch look dead.
      batch.add({.lid = group[member].lid, .attribute = smp_attribute::kNodeInfo, .tag = member});
    } else {
      start_ports(member, batch);
    }
  }
  if (!smp_.run(batch, deadline_)) {
    return false;
  }
  for (size_t member = 0; member < group.size(); ++member) {
    responses[member] = response_of(member);
  }
  return true;
}

void QosReader::keep(size_t member) {
  for (Draft& draft : drafts_of(member)) {
    result_.supported_vls[draft.port] = draft.info.supported_vls;
    if (draft.outcome != Outcome::kOk) {
      continue;
    }
    QosProfile& profile = draft.profile;
    const auto commonest =
        std::max_element(draft.inputs_by_row.begin(), draft.inputs_by_row.end(),
                         [](const auto& left, const auto& right) { return left.second < right.second; });
    for (const auto& [row, inputs] : draft.inputs_by_row) {
      (row == commonest->first ? profile.sl_to_vl : profile.other_sl_to_vl.emplace_back()) = row;
    }
    const auto [known, is_new] = profile_numbers_.try_emplace(profile, result_.profiles.size());
    if (is_new) {
      result_.profiles.push_back(profile);
    }
    result_.profile_of_port[draft.port] = known->second;
  }
}

void QosReader::start_ports(size_t member, Batch& batch) {
  for (size_t draft = first_draft_[member]; draft < first_draft_[member + 1]; ++draft) {
    const Port& port = topology_.ports()[drafts_[draft].port];
    batch.add(
        {.lid = port.lid, .attribute = smp_attribute::kPortInfo, .modifier = port.id.number, .tag = draft});
  }
}

void QosReader::handle(const Request& request, const Reply& reply, Batch& batch) {
  if (request.attribute == smp_attribute::kNodeInfo) {
    if (reply.ok()) {
      start_ports(request.tag, batch);
    }
    return;
  }
  Draft& draft = drafts_[request.tag];
  if (!reply.ok()) {
    draft.outcome = reply.outcome;
  } else if (!accept(request, reply.data, draft)) {
    draft.outcome = Outcome::kFailed;
  } else if (draft.to_send.empty()) {
    draft.outcome = Outcome::kOk;
  } else {
    batch.add(draft.to_send.back());
    draft.to_send.pop_back();
  }
}

bool QosReader::accept(const Request& request, Bytes data, Draft& draft) const {
  if (request.attribute == smp_attribute::kSlToVlTable) {
    ++draft.inputs_by_row[decode_sl_to_vl(data)];
    return true;
  }
  if (request.attribute == smp_attribute::kVlArbitrationTable) {
    const uint32_t block = request.modifier >> 16;
    const bool high = block >= kFirstHighBlock;
    const size_t before = (block - (high ? kFirstHighBlock : kFirstLowBlock)) * kArbitrationBlockEntries;
    decode_arbitration_block(data, (high ? draft.info.high_entries : draft.info.low_entries) - before,
                             high ? draft.profile.high : draft.profile.low);
    return true;
  }
  const std::optional<PortQosInfo> info = PortQosInfo::decode(data);
  if (!info || !info->linked) {
    return false;
  }
  const NodeKind kind = topology_.node_of(draft.port).kind;
  const bool forwards = kind == NodeKind::kSwitch || kind == NodeKind::kRouter;
  draft.info = *info;
  draft.profile = {.has_arbiter = info->supported_vls > 1 && info->high_entries + info->low_entries > 0,
                   .high_limit = info->high_limit,
                   .operational_vls = info->operational_vls,
                   .mtu = info->mtu,
                   .head_of_queue_code = forwards ? std::optional(info->head_of_queue_code) : std::nullopt};
  plan_tables(request, draft);
  return true;
}

void QosReader::plan_tables(const Request& port_info, Draft& draft) const {
  const auto plan = [&](uint16_t attribute, uint32_t modifier) {
    draft.to_send.push_back(
        {.lid = port_info.lid, .attribute = attribute, .modifier = modifier, .tag = port_info.tag});
  };
  const bool on_switch = topology_.node_of(draft.port).is_switch();
  // A node that is not a switch answers for the port that the SMP came in by.
  const uint32_t output = on_switch ? topology_.ports()[draft.port].id.number : 0;
  if (on_switch) {
    for (const uint32_t input : input_ports(draft.port)) {
      plan(smp_attribute::kSlToVlTable, input << 8 | output);
    }
  } else if (draft.info.has_sl_mapping || draft.info.supported_vls > 1) {
    // A port with no SL mapping and a single VL has no table, and sends everything on VL0.
    plan(smp_attribute::kSlToVlTable, 0);
  }
  const auto plan_blocks = [&](uint32_t block, size_t entries) {
    for (size_t planned = 0; planned < entries; planned += kArbitrationBlockEntries) {
      plan(smp_attribute::kVlArbitrationTable, block++ << 16 | output);
    }
  };
  if (draft.profile.has_arbiter) {
    plan_blocks(kFirstLowBlock, draft.info.low_entries);
    plan_blocks(kFirstHighBlock, draft.info.high_entries);
  }
  std::reverse(draft.to_send.begin(), draft.to_send.end());
}

// Returns the input ports whose SL2VL rows to read. They are linked ports only: a subnet manager need not
// program the other rows.
std::vector<uint8_t> QosReader::input_ports(size_t output) const {
  const size_t node = topology_.node_index_of(output);
  std::vector<uint8_t> inputs;
  for (size_t port = topology_.first_port(node);
       port < topology_.first_port(node + 1) && (all_input_ports_ || inputs.empty()); ++port) {
    if (port != output && has_qos_settings(topology_, port)) {
      inputs.push_back(topology_.ports()[port].id.number);
    }
  }
  // With a single link, only the switch's own port 0 sends.
  return inputs.empty() ? std::vector<uint8_t>{0} : inputs;
}

std::span<QosReader::Draft> QosReader::drafts_of(size_t member) {
  return std::span(drafts_).subspan(first_draft_[member], first_draft_[member + 1] - first_draft_[member]);
}

BackgroundScan::Response QosReader::response_of(size_t member) {
  const std::span<const Draft> drafts = drafts_of(member);
  const auto ended = [&](Outcome outcome) {
    return static_cast<size_t>(std::count_if(drafts.begin(), drafts.end(), [&](const Draft& draft) {
      return draft.outcome.value_or(Outcome::kSilent) == outcome;
    }));
  };
  if (drafts.empty()) {
    return BackgroundScan::Response::kNotAsked;
  }
  if (ended(Outcome::kUnsupported) == drafts.size()) {
    return BackgroundScan::Response::kRefused;
  }
  return ended(Outcome::kOk) == 0 && ended(Outcome::kSilent) > 0 ? BackgroundScan::Response::kIgnored
                                                                 : BackgroundScan::Response::kAnswered;
}

}  // namespace ibscope
