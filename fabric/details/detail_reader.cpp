#include "fabric/details/detail_reader.h"

#include <algorithm>
#include <utility>

namespace ibscope {
namespace {

constexpr Backoff::Policy kDetailBackoff{std::chrono::minutes(15), std::chrono::hours(24)};
// A sweep's totals that are older than this cannot prove that the error details are unchanged.
constexpr std::chrono::minutes kOldestUsefulTotals{5};

// The mlx5 driver answers every attribute that it does not know with PortCounters, and calls that success.
bool is_answered_by_mlx5_driver(const Node& node, PerfCapabilities capabilities) {
  return !node.is_switch() && node.vendor_id == kMellanoxVendorId &&
         capabilities.mask == perf_capability::kExtended;
}

bool is_error_detail(DetailAttribute attribute) {
  return attribute == DetailAttribute::kDiscards || attribute == DetailAttribute::kReceiveErrors;
}

}  // namespace

// Runs a query on a group of devices. Until a device is known to have the attribute, it is asked about one
// port at a time. Each query has its own batch, so that an ignored attribute cannot make a device look dead.
class DetailReader::Poll {
 public:
  Poll(DetailReader& reader, Query query)
      : reader_(reader), query_(std::move(query)), waiting_(reader.devices_.size()) {}

  bool run() {
    for (size_t member = 0; member < waiting_.size(); ++member) {
      start(member);
    }
    const Scope& scope = reader_.scope_;
    return (query_.by_smp ? scope.engines.smp : scope.engines.perf).run(batch_, scope.deadline);
  }

 private:
  void start(size_t member) {
    DeviceDraft& device = reader_.devices_[member];
    std::vector<size_t>& waiting = waiting_[member];
    for (size_t draft = device.first_port; draft < device.end_port; ++draft) {
      if (query_.prepare(reader_.ports_[draft])) {
        waiting.push_back(draft);
      }
    }
    const AttributeProbe& probe = query_.probe(device.memory);
    if (waiting.empty() || !probe.is_due(reader_.scope_.clock.now())) {
      return;
    }
    if (query_.spare_subnet_managers && device.endpoint->runs_subnet_manager) {
      return;
    }
    device.asked = true;
    // Each probe goes to another port, in case the trouble was with the port.
    std::swap(waiting[probe.failures() % waiting.size()], waiting.back());
    send(member, probe.state() == AttributeProbe::State::kPresent ? waiting.size() : 1);
  }

  void send(size_t member, size_t count) {
    for (std::vector<size_t>& waiting = waiting_[member]; count > 0; --count, waiting.pop_back()) {
      const Port& port = reader_.topology_.ports()[reader_.ports_[waiting.back()].port];
      batch_.add({.lid = port.lid,
                  .attribute = query_.attribute,
                  .modifier = query_.by_smp ? port.id.number : 0U,
                  .payload = query_.by_smp ? Payload() : select_port(port.id.number),
                  .tag = waiting.back()});
    }
  }

  void handle(const Request& request, const Reply& reply) {
    PortDraft& draft = reader_.ports_[request.tag];
    AttributeProbe& probe = query_.probe(reader_.devices_[draft.member].memory);
    // A driver that answers without looking at the request leaves PortSelect out too.
    const bool blind =
        reply.ok() && !query_.by_smp &&
        perf_field::kPortSelect.read(reply.data) != perf_field::kPortSelect.read(request.payload);
    const size_t waiting = waiting_[draft.member].size();
    if (reply.ok() && !blind) {
      query_.accept(draft, reply.data);
      probe.note_answer();
      send(draft.member, waiting);
    } else if (probe.state() == AttributeProbe::State::kPresent) {
      return;
    } else if (blind || reply.outcome == Outcome::kUnsupported) {
      probe.note_refusal();
    } else if (reply.outcome == Outcome::kFailed && waiting > 0) {
      send(draft.member, 1);
    } else {
      probe.note_failure(reply.time, kDetailBackoff);
    }
  }

  DetailReader& reader_;
  const Query query_;
  std::vector<std::vector<size_t>> waiting_;  // For each device, the port drafts not yet asked about.
  Batch batch_{[this](const Request& request, const Reply& reply) { handle(request, reply); },
               Priority::kBackground};
};

DetailReader::DetailReader(const Scope& scope, DetailMemory& memory)
    : scope_(scope), topology_(*scope.sweep.topology), memory_(memory), kept_(topology_.ports().size()) {}

bool DetailReader::read(std::span<const Endpoint> group, std::span<BackgroundScan::Response> responses) {
  start_drafts(group);
  for (size_t index = 0; index < kDetailAttributeCount; ++index) {
    const auto attribute = static_cast<DetailAttribute>(index);
    if (!scope_.wanted[index]) {
      continue;
    }
    if ((attribute == DetailAttribute::kFec && !Poll(*this, fec_layout_query()).run()) ||
        !Poll(*this, counter_query(attribute)).run()) {
      return false;
    }
  }
  // A device that ignores an optional attribute still counts as answering; the identity check that follows
  // shows whether it is there.
  std::transform(devices_.begin(), devices_.end(), responses.begin(), [](const DeviceDraft& device) {
    return device.asked ? BackgroundScan::Response::kAnswered : BackgroundScan::Response::kNotAsked;
  });
  return true;
}

void DetailReader::keep(size_t member) {
  const DeviceDraft& device = devices_[member];
  memory_.devices[device.endpoint->id] = device.memory;
  for (size_t index = device.first_port; index < device.end_port; ++index) {
    PortDraft& draft = ports_[index];
    // Counters that have not moved are shared with the snapshots that are still being served.
    if (!draft.memory.counters || *draft.memory.counters != draft.counters) {
      draft.memory.counters = std::make_shared<const DetailCounters>(draft.counters);
    }
    kept_[draft.port] = draft.memory.counters;
    memory_.ports[topology_.ports()[draft.port].id] = std::move(draft.memory);
  }
}

void DetailReader::start_drafts(std::span<const Endpoint> group) {
  devices_.clear();
  ports_.clear();
  for (const Endpoint& endpoint : group) {
    const size_t first_port = ports_.size();
    for (const size_t port : endpoint.ports) {
      const PortSample& sample = scope_.sweep.ports[port];
      if (!sample.totals.known().empty() &&
          !is_answered_by_mlx5_driver(topology_.node_of(port), sample.capabilities)) {
        const PortDetailMemory& known = memory_.ports[topology_.ports()[port].id];
        ports_.push_back({port, devices_.size(), known, known.counters ? *known.counters : DetailCounters()});
      }
    }
    devices_.push_back({&endpoint, memory_.devices[endpoint.id], first_port, ports_.size()});
  }
}

DetailReader::Query DetailReader::fec_layout_query() const {
  const auto prepare = [this](PortDraft& draft) {
    const auto training = training_of(draft.port);
    if (training && training == draft.memory.fec_asked_in) {
      return false;
    }
    draft.memory.fec_asked_in.reset();
    draft.memory.fec_layout.reset();
    const bool has_two_layouts =
        (scope_.sweep.ports[draft.port].capabilities.mask & perf_capability::kReedSolomonCounters) != 0;
    if (training && !has_two_layouts) {
      draft.memory.fec_layout = FecLayout::kPlain;
    }
    const auto& attributes = devices_[draft.member].memory.attributes;
    return training && has_two_layouts &&
           attributes[static_cast<size_t>(DetailAttribute::kFec)].state() != AttributeProbe::State::kRefused;
  };
  return {.by_smp = true,
          .attribute = smp_attribute::kPortInfoExtended,
          .probe = [](DeviceDetailMemory& device) -> AttributeProbe& { return device.port_info_extended; },
          .prepare = prepare,
          .accept =
              [this](PortDraft& draft, Bytes data) {
                draft.memory.fec_asked_in = training_of(draft.port);
                draft.memory.fec_layout = decode_fec_layout(data);
              }};
}

DetailReader::Query DetailReader::counter_query(DetailAttribute attribute) const {
  const auto index = static_cast<size_t>(attribute);
  const DetailSlotSet all = slots_of(attribute, FecLayout::kPlain, UINT8_MAX) |
                            slots_of(attribute, FecLayout::kReedSolomon, UINT8_MAX);
  const auto prepare = [this, attribute, all](PortDraft& draft) {
    if (is_error_detail(attribute) && !totals_moved(attribute, draft) &&
        (draft.counters.current() & all).any() && (draft.counters.stuck() & all).none()) {
      return false;
    }
    draft.counters.withhold(all);
    return attribute != DetailAttribute::kFec || draft.memory.fec_layout.has_value();
  };
  const auto accept = [this, attribute, all](PortDraft& draft, Bytes data) {
    const std::optional<LinkRate>& rate = topology_.ports()[draft.port].rate;
    const std::optional<FecLayout>& layout = draft.memory.fec_layout;
    const bool by_lane = attribute == DetailAttribute::kFec && layout && rate;
    memory_.answered_somewhere.set(static_cast<size_t>(attribute));
    draft.counters.observe(by_lane ? slots_of(attribute, *layout, rate->lanes) : all, data);
  };
  // ibsim passes an attribute that it lacks to the node's subnet manager, which crashes OpenSM.
  const bool may_be_missing_from_ibsim =
      attribute > DetailAttribute::kVlWait && !memory_.answered_somewhere[index];
  return {
      .attribute = kDetailAttributeIds.at(index),
      .spare_subnet_managers = may_be_missing_from_ibsim,
      .probe = [index](DeviceDetailMemory& device) -> AttributeProbe& { return device.attributes.at(index); },
      .prepare = prepare,
      .accept = accept};
}

// Returns true if the totals that this attribute breaks down have changed or may have. Records them in the
// draft.
bool DetailReader::totals_moved(DetailAttribute attribute, PortDraft& draft) const {
  const PortSample& sample = scope_.sweep.ports[draft.port];
  bool can_tell = scope_.clock.now() - sample.time <= kOldestUsefulTotals;
  const auto total = [&](Counter counter) {
    can_tell = can_tell && sample.totals.known().has(counter) && !sample.saturated.has(counter);
    return sample.totals.get(counter).value_or(0);
  };
  const bool discards = attribute == DetailAttribute::kDiscards;
  // Mapping and looping errors count as relay errors, and the other reasons as receive errors.
  const uint64_t sum = discards ? total(Counter::kXmitDiscards)
                                : total(Counter::kRcvErrors) + total(Counter::kRcvSwitchRelayErrors);
  return std::exchange(discards ? draft.memory.discards : draft.memory.receive_errors, sum) != sum ||
         !can_tell;
}

// Returns nothing unless the link is up at a speed that has FEC counters.
std::optional<PortDetailMemory::Training> DetailReader::training_of(size_t port) const {
  const Port& known = topology_.ports()[port];
  if (known.link == LinkStatus::kDown || !known.rate || known.rate->speed < Speed::kFdr) {
    return std::nullopt;
  }
  return {{*known.rate, scope_.sweep.ports[port].totals.get(Counter::kLinkDowned)}};
}

}  // namespace ibscope
