#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <unordered_map>

#include "fabric/hardware.h"
#include "lab/fake/device.h"

namespace ibscope::fake {

// One request on its way, for a test to watch or meddle with.
struct Exchange {
  Address address;
  Mad request;
  Node* node = nullptr;  // Null if no node has that LID.
  uint8_t arrival_port = 0;
  Mad reply = {};
  size_t reply_length = kMadBytes;
  Duration extra_delay = {};
  bool lost = false;
  bool kernel_reports_timeout = true;  // It does not after a failed send.
  bool deliver_late_reply = false;     // The kernel drops one; ibsim delivers it.

  // The offsets are spelled out, so that the fake does not share a mistake with the code under test.
  MadClass mad_class() const { return request[1] == 0x04 ? MadClass::kPerf : MadClass::kSubnet; }
  bool is_set() const { return request[3] == 0x02; }
  uint16_t attribute() const { return read_be<uint16_t>(request, 16); }
  uint32_t modifier() const { return read_be<uint32_t>(request, 20); }
  uint8_t port_select() const { return request[65]; }
  std::span<uint8_t> reply_data() { return std::span(reply).subspan(64); }
  void set_status(uint16_t status) { write_be(reply, 4, status); }
};

// A fabric, and the kernel in front of it. The first adapter added is this host's, as device "fake0".
class Fabric : public Hardware {
 public:
  explicit Fabric(Clock& clock) : clock_(clock) {}

  // LIDs are given out in order, from 1. A switch is a Quantum with 64-bit errors; an adapter has narrow
  // ones.
  Node& add_switch(Guid guid, std::string description, uint8_t port_count);
  Node& add_adapter(Guid guid, std::string description, uint8_t port_count = 1);
  void link(PortId one, PortId other, LinkRate rate = {Speed::kHdr, 4});
  void unlink(PortId either);
  // For a switch, give port 0.
  void set_lid(PortId id, Lid lid);

  Node& node(Guid guid) { return nodes_.at(guid); }
  Port& port(PortId id) { return node(id.guid).ports.at(id.number); }
  std::map<Guid, Node>& nodes() { return nodes_; }

  // Hold this to change the fabric while other threads use it.
  std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(mutex_); }

  std::vector<LocalPort> local_ports(const std::string& device) override;
  std::unique_ptr<Transport> open(const LocalPort& port, MadClass mad_class) override;
  RawTopology walk(const LocalPort& from, const MadSettings& settings, const Deadline& deadline) override;

  Duration round_trip = std::chrono::microseconds(50);
  Duration service_time = std::chrono::microseconds(100);  // A node serves one MAD at a time.
  // Sees every request before its node does. Setting `lost` loses the request.
  std::function<void(Exchange&)> on_request;
  // Sees every reply before it leaves. Attributes that devices do not know come with a refusal, which a test
  // can turn into an answer. Setting `lost` loses the reply.
  std::function<void(Exchange&)> on_reply;
  std::function<void(RawTopology&)> on_walk;  // May throw.

  std::string device_name = "fake0";
  std::string smi_device_name;  // If set, the adapter is multi-plane, and only this sub-device takes SMPs.
  bool device_removed = false;
  bool permitted = true;
  size_t most_in_flight = 0;  // On any one handle.

 private:
  class Handle;

  Node& add_node(Node node, uint8_t port_count);
  // When the reply arrives, if ever.
  std::optional<TimePoint> carry_out(Exchange& exchange);

  Clock& clock_;
  std::recursive_mutex mutex_;
  std::map<Guid, Node> nodes_;
  std::unordered_map<Lid, PortId> owner_of_lid_;
  Lid next_lid_ = 1;
  Guid own_guid_ = 0;
};

// A three-level fat tree. With 40-port switches each pod has 400 hosts, 20 leaves and 20 spines, and 20 pods
// and their 200 cores make 48,000 linked ports.
void build_fat_tree(Fabric& fabric, unsigned pods, uint8_t switch_ports = 40);

}  // namespace ibscope::fake
