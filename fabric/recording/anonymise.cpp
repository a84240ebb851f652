#include "fabric/recording/anonymise.h"

#include <functional>

#include "fabric/mad/registers.h"
#include "fabric/physical/device_registers.h"
#include "fabric/physical/register_fields.h"
#include "fabric/recording/stand_in_names.h"

namespace ibscope {
namespace {

using Attribute = std::span<uint8_t>;

constexpr std::array<size_t, 3> kGuidsInNodeInfo{4, 12, 20};
constexpr size_t kSubnetPrefixAt = 8;
constexpr uint64_t kDefaultSubnetPrefix = 0xFE80000000000000;
// No vendor has this prefix: it marks an address that is given out locally.
constexpr Guid kFirstStandInGuid = 0x0200000000000001;

void write_text(Attribute field, std::string_view text) {
  std::fill(field.begin(), field.end(), 0);
  std::copy_n(text.begin(), std::min(text.size(), field.size()), field.begin());
}

// Sets all else to zero.
void keep_only(Attribute bytes, std::initializer_list<std::pair<size_t, size_t>> ranges) {
  for (size_t byte = 0; byte < bytes.size(); ++byte) {
    if (std::none_of(ranges.begin(), ranges.end(),
                     [byte](const auto& range) { return byte >= range.first && byte < range.second; })) {
      bytes[byte] = 0;
    }
  }
}

void edit_replies(Recording& recording, const std::function<void(const RecordedReply&, Attribute)>& edit) {
  const auto edit_all = [&](std::vector<RecordedReply>& replies) {
    for (RecordedReply& reply : replies) {
      if (reply.kind != ReplyKind::kOk || reply.mad_class == MadClass::kPerf) {
        continue;
      }
      Mad bytes{};
      write_text(bytes, reply.data);
      edit(reply, bytes);
      reply.data.assign(bytes.begin(), std::find_if(bytes.rbegin(), bytes.rend(), std::identity()).base());
    }
  };
  edit_all(recording.standing_replies);
  for (RecordedRun& run : recording.runs) {
    edit_all(run.replies);
  }
}

void edit_guids(Recording& recording, const std::function<Guid(Guid)>& edit) {
  const auto edit_at = [&](Attribute bytes, size_t offset) {
    write_be(bytes, offset, edit(read_be<Guid>(bytes, offset)));
  };
  const auto edit_node_info = [&](Attribute bytes) {
    for (const size_t offset : kGuidsInNodeInfo) {
      edit_at(bytes, offset);
    }
  };
  for (RawTopology::NodeRecord& node : recording.walk.nodes) {
    edit_node_info(node.node_info);
  }
  std::vector<Guid*> plain{&recording.own_port.node_guid, &recording.own_port.port_guid};
  for (RawTopology::PortRecord& port : recording.walk.ports) {
    plain.insert(plain.end(), {&port.node_guid, &port.port_guid, &port.peer_guid});
  }
  for (Guid& guid : recording.walk.duplicate_guids) {
    plain.push_back(&guid);
  }
  for (Guid* guid : plain) {
    *guid = edit(*guid);
  }
  for (RecordedRun& run : recording.runs) {
    std::map<PortId, CounterSet> unknown;
    for (const auto& [port, counters] : run.unknown_counters) {
      unknown[{edit(port.guid), port.number}] = counters;
    }
    run.unknown_counters = std::move(unknown);
  }
  std::map<Guid, std::string> names;
  for (auto& [guid, name] : recording.names) {
    names[edit(guid)] = std::move(name);
  }
  recording.names = std::move(names);
  edit_replies(recording, [&](const RecordedReply& reply, Attribute bytes) {
    if (reply.mad_class == MadClass::kSubnet && reply.attribute == smp_attribute::kNodeInfo) {
      edit_node_info(bytes);
    } else if (reply.mad_class == MadClass::kSubnet && reply.attribute == smp_attribute::kSmInfo) {
      edit_at(bytes, 0);
    }
  });
}

// The new GUIDs are in the order of the old, so that lists and ties come out as before.
void replace_guids(Recording& recording) {
  std::map<Guid, Guid> stand_ins;
  edit_guids(recording, [&](Guid guid) { return stand_ins.try_emplace(guid).first->first; });
  Guid next = kFirstStandInGuid;
  for (auto& [guid, stand_in] : stand_ins) {
    stand_in = guid == 0 ? 0 : next++;
  }
  edit_guids(recording, [&](Guid guid) { return stand_ins.at(guid); });
}

void replace_subnet_prefix(Attribute port_info) {
  if (read_be<uint64_t>(port_info, kSubnetPrefixAt) != 0) {
    write_be(port_info, kSubnetPrefixAt, kDefaultSubnetPrefix);
  }
}

void replace_node_names(Recording& recording, StandInNames& names) {
  std::map<Guid, std::string> mapped;
  for (RawTopology::NodeRecord& node : recording.walk.nodes) {
    const NodeInfo info = NodeInfo::decode(node.node_info);
    const std::string description =
        clean_description(std::string(node.description.begin(), node.description.end()));
    NodeKind kind = adapter_or_aggregation(info.vendor_id, info.device_id, description);
    if (info.type != NodeInfo::kAdapter) {
      kind = info.type == NodeInfo::kSwitch ? NodeKind::kSwitch : NodeKind::kRouter;
    }
    write_text(node.description, names.of_node(kind, description));
    if (const auto name = recording.names.find(info.node_guid); name != recording.names.end()) {
      mapped[info.node_guid] = names.of_node(kind, name->second);
    }
    replace_subnet_prefix(node.port0_info);
  }
  recording.names = std::move(mapped);
  for (RawTopology::PortRecord& port : recording.walk.ports) {
    replace_subnet_prefix(port.port_info);
  }
}

// Registers have more in them than we read, such as MAC addresses and dates, so only the known parts are
// kept.
void replace_serials(const RecordedReply& reply, Attribute bytes, StandIns& serials) {
  constexpr size_t kSupplyStateBytes = supply_field::kWatts.byte + sizeof(uint32_t);
  const auto range_of = [](TextField field) { return std::pair(field.byte, field.byte + field.length); };
  const auto replace_serial = [&](Attribute page, TextField field) {
    write_text(page.subspan(field.byte, field.length), serials.of(register_text(field.in(page))));
  };
  if (reply.attribute == vendor_attribute::kGeneralInfo) {
    // The model, then the uptime and the firmware, then the capabilities.
    keep_only(bytes, {{0, 8}, {28, 80}, {128, 144}});
    return;
  }
  const Attribute contents = bytes.subspan(kRegisterOffset);
  RegisterRequest request{static_cast<Register>(reply.modifier)};
  std::copy_n(reply.payload.begin() + kRegisterOffset, request.index.size(), request.index.begin());
  if (request.id == Register::kMsgi) {
    keep_only(contents, {range_of(msgi_field::kSerial), range_of(msgi_field::kPartNumber)});
    replace_serial(contents, msgi_field::kSerial);
  } else if (request.id == Register::kMsps) {
    keep_only(contents,
              {{0, kSupplyStateBytes}, {supply_field::kBytes, supply_field::kBytes + kSupplyStateBytes}});
  } else if (request.id == Register::kPddr && request.part() == static_cast<uint8_t>(PddrPage::kModule)) {
    keep_only(contents, {{0, module_field::kPageOffset + module_field::kMonitorsAt + 1}});
    replace_serial(contents.subspan(module_field::kPageOffset), module_field::kSerial);
  }
}

void replace_jobs(Recording& recording, StandInNames& names) {
  StandIns ids("10");
  StandIns users("user");
  StandIns accounts("account");
  StandIns partitions("partition");
  StandIns job_names("job");
  for (JobCopy& job : recording.jobs) {
    // The tasks of an array, and the parts of a heterogeneous job, stay together.
    const size_t mark = job.id.find_last_not_of("0123456789");
    const bool has_part =
        mark != std::string::npos && mark > 0 && (job.id[mark] == '_' || job.id[mark] == '+');
    job.id = has_part ? ids.of(job.id.substr(0, mark)) + job.id.substr(mark) : ids.of(job.id);
    job.user = users.of(job.user);
    job.account = accounts.of(job.account);
    job.partition = partitions.of(job.partition);
    job.name = job_names.of(job.name);
    for (std::string& host : job.hosts) {
      host = names.of_host(host);
    }
  }
}

}  // namespace

void anonymise(Recording& recording, const HostRule& hosts) {
  StandInNames names(hosts);
  StandIns serials("SERIAL");
  replace_guids(recording);
  replace_node_names(recording, names);
  replace_jobs(recording, names);
  edit_replies(recording, [&](const RecordedReply& reply, Attribute bytes) {
    if (reply.mad_class == MadClass::kVendor) {
      replace_serials(reply, bytes, serials);
    } else if (reply.attribute == smp_attribute::kPortInfo) {
      replace_subnet_prefix(bytes);
    } else if (reply.attribute == smp_attribute::kNodeDescription) {
      write_text(bytes, {});
    }
  });

  recording.own_port.device = "adapter0";
  recording.own_port.subnet_prefix = kDefaultSubnetPrefix;
  recording.fabric_name.clear();
  recording.origin.anonymised = true;
}

}  // namespace ibscope
