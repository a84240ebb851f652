#include "fabric/sysfs/mad_reader.h"

#include <algorithm>
#include <list>

#include "fabric/access/partition.h"
#include "support/error.h"
#include "support/log.h"

namespace ibscope::sysfs {
namespace {

// Each port has an engine of its own. They take turns, so that a silent one does not use up the others' time.
constexpr std::chrono::milliseconds kEngineTurn{5};

// A virtual function is asked only for what its files lack, and no port for 32-bit traffic.
CounterSources sources_to_ask(Bytes class_port_info, bool virtual_function) {
  const CounterSources offered = PerfCapabilities::decode(class_port_info).sources();
  CounterSources wanted;
  for (const CounterSpec& spec : kCounters) {
    if (offered.wide.has(spec.id) && !(virtual_function && counts_traffic(spec))) {
      wanted.wide.add(spec.id);
    } else if (offered.narrow.has(spec.id) && !virtual_function && !counts_traffic(spec)) {
      wanted.narrow.add(spec.id);
    }
  }
  return wanted;
}

MadCounters sort_counters(const CounterValues& values, CounterSet wide) {
  MadCounters sorted;
  for (const CounterSpec& spec : kCounters) {
    const std::optional<uint64_t> count = values.get(spec.id);
    if (count && wide.has(spec.id) && !counts_traffic(spec)) {
      sorted.wide_errors.set(spec.id, *count);
    }
    if (count && !is_no_count(spec, *count)) {
      sorted.as_files.set(spec.id, counts_traffic(spec) ? *count : std::min(*count, spec.narrow.maximum()));
    }
  }
  return sorted;
}

}  // namespace

// One reading of one port.
class MadReader::Query {
 public:
  Query(const PortName& port_name, OwnPort& own_port, Engine& engine)
      : name(port_name),
        own(own_port),
        batch_([this](const Request& request, const Reply& reply) { on_reply(request, reply); }) {
    if (own.sources) {
      ask_for_counters(*own.sources);
    } else {
      ask(perf_attribute::kClassPortInfo);
    }
    handle_.emplace(engine, batch_);
  }

  // True once there is nothing more to wait for.
  bool advance(const Deadline& deadline) {
    try {
      over_ = over_ || handle_->wait(deadline);
    } catch (const Error& error) {
      failure_ = error.what();
      over_ = true;
    }
    return over_;
  }

  // Returns why the query failed, or nothing. Until this call, replies may be handled on another collector's
  // thread.
  std::string finish() {
    handle_.reset();
    return unanswered_ == 0 ? "" : failure_;
  }

  const PortName& name;
  OwnPort& own;
  CounterValues values;

 private:
  void ask(uint16_t attribute) {
    const bool of_port = attribute != perf_attribute::kClassPortInfo;
    ++unanswered_;
    batch_.add({.lid = own.lid,
                .attribute = attribute,
                .payload = select_port(static_cast<uint8_t>(of_port ? name.second : 0))});
  }

  void ask_for_counters(const CounterSources& sources) {
    if (!sources.wide.empty()) {
      ask(perf_attribute::kPortCountersExtended);
    }
    if (!sources.narrow.empty()) {
      ask(perf_attribute::kPortCounters);
    }
  }

  void on_reply(const Request& request, const Reply& reply) {
    if (!reply.ok() && reply.outcome != Outcome::kUnsupported) {
      return;
    }
    --unanswered_;
    CounterSources sources = own.sources.value_or(CounterSources());
    const bool extended = request.attribute == perf_attribute::kPortCountersExtended;
    if (!reply.ok()) {
      (extended ? sources.wide : sources.narrow) = {};
    } else if (request.attribute == perf_attribute::kClassPortInfo) {
      sources = sources_to_ask(reply.data, own.virtual_function);
      ask_for_counters(sources);
    } else if (extended) {
      decode_port_counters_extended(reply.data, sources.wide, values);
    } else {
      decode_port_counters(reply.data, sources.narrow, values);
    }
    own.sources = sources;
    if (sources == CounterSources()) {
      own.probe.note_refusal();
    } else if (unanswered_ == 0) {
      own.probe.note_answer();
    }
  }

  Batch batch_;
  std::optional<Engine::BatchHandle> handle_;
  bool over_ = false;
  unsigned unanswered_ = 0;
  std::string failure_ = "no usable reply";
};

MadReadings MadReader::read(const std::vector<Device>& devices, const Deadline& deadline,
                            const std::vector<UnreadDevice>& unread) {
  update_ports(devices, unread);
  std::list<Query> queries;
  for (auto& [name, own] : own_ports_) {
    if (own.unread || own.lid == 0 || !own.probe.is_due(clock_.now())) {
      continue;
    }
    try {
      queries.emplace_back(name, own, engine_of(name, own));
    } catch (const Error& error) {
      give_up(name, own, error.what());
    }
  }
  for (bool over = false; !over && !deadline.passed(clock_);) {
    over = true;
    for (Query& query : queries) {
      over = query.advance({std::min(deadline.time, clock_.now() + kEngineTurn), deadline.stop}) && over;
    }
  }

  MadReadings values;
  for (Query& query : queries) {
    if (const std::string failure = query.finish(); !failure.empty()) {
      give_up(query.name, query.own, failure);
    } else {
      values.emplace(query.name,
                     sort_counters(query.values, query.own.sources.value_or(CounterSources()).wide));
    }
  }
  return values;
}

// A new instance of a device is asked afresh: it may have other firmware.
void MadReader::update_ports(const std::vector<Device>& devices, const std::vector<UnreadDevice>& unread) {
  std::map<PortName, OwnPort> own_ports;
  for (const auto& known : own_ports_) {
    if (has_device(unread, known.first.first)) {
      own_ports.insert(known).first->second.unread = true;
    }
  }
  for (const Device& device : devices) {
    for (const DevicePort& port : device.ports) {
      if (port.protocol != Protocol::kInfiniBand || device.guid == 0 || port.number >= UINT8_MAX) {
        continue;
      }
      const PortName name{device.name, port.number};
      const auto known = own_ports_.find(name);
      OwnPort own = known != own_ports_.end() && known->second.instance == device.instance
                        ? known->second
                        : OwnPort{device.instance, device.guid, device.role == DeviceRole::kVirtualFunction};
      if (const Lid lid = port.active() ? port.lid : Lid{0}; lid != own.lid) {
        own.lid = lid;
        own.umad.reset();
        own.probe.forget_failures();
      }
      own.unread = false;
      own_ports.emplace(name, own);
    }
  }
  own_ports_ = std::move(own_ports);
}

// libibumad always looks in /sys. A tree elsewhere may be a copy, or another host's, with the same names.
Engine& MadReader::engine_of(const PortName& name, OwnPort& own) {
  if (!own.umad) {
    const std::vector<LocalPort> ports = fabric_.local_ports(name.first);
    const auto same = std::find_if(ports.begin(), ports.end(), [&](const LocalPort& port) {
      return port.number == static_cast<int>(name.second) && port.node_guid == own.guid &&
             port.lid == own.lid && port.infiniband;
    });
    if (same == ports.end()) {
      throw Error("no umad port has its name, GUID and LID");
    }
    // The port would refuse its own packet, and may raise a trap for it.
    if (membership_of(*same, fabric_.settings().p_key).kind != Membership::Kind::kFull) {
      throw Error("it is not a full member of the partition");
    }
    own.umad = *same;
  }
  return fabric_.engine(*own.umad, MadClass::kPerf);
}

void MadReader::give_up(const PortName& name, OwnPort& own, std::string_view reason) {
  log::debug("no counters by MAD from {} port {}: {}", name.first, name.second, reason);
  own.umad.reset();
  own.probe.note_failure(clock_.now(), kLocalReadBackoff);
}

}  // namespace ibscope::sysfs
