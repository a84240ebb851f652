#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fabric/model/identity.h"
#include "fabric/model/link_rate.h"
#include "support/clock.h"

namespace ibscope {

enum class Presence : uint8_t {
  kSeen,    // It answered the last walk.
  kUnseen,  // The last walk missed it, but it may be there, so it is still polled.
  kLeft,    // Every way to it is down.
};

struct Node {
  Guid guid = 0;
  NodeKind kind = NodeKind::kAdapter;
  uint32_t vendor_id = 0;
  uint16_t device_id = 0;
  uint8_t port_count = 0;
  std::string description = {};
  std::string name = {};             // From the node name map, else the description.
  std::string display_name = {};     // Set where `name` does not tell the node. Read it with node_words().
  Lid lid = 0;                       // Only for a switch. Other nodes have one for each port.
  bool runs_subnet_manager = false;  // On a switch's port 0. See also Port.
  bool duplicate_guid = false;       // Another node has the same GUID, so neither can be told apart.
  Presence presence = Presence::kSeen;
  std::optional<WallTime> missing_since = {};
  bool known_by_port_guid = false;  // A saved file gave no node GUID, so `guid` is that of a port.

  bool is_switch() const { return kind == NodeKind::kSwitch; }
  bool operator==(const Node&) const = default;
};

// PortInfo's values.
enum class PortState : uint8_t { kUnknown = 0, kDown = 1, kInit = 2, kArmed = 3, kActive = 4 };

enum class LinkStatus : uint8_t {
  kNone,    // No link, now or remembered.
  kUp,      // It was physically up when last asked. The peer is unknown if it has never answered.
  kUnseen,  // Remembered; the last walk reached neither end. Still polled, unless the node has left.
  kDown,    // Remembered; an end that answers says that it is gone.
};

// An external port. A switch's port 0 is not one.
struct Port {
  PortId id;
  Guid port_guid = 0;
  Lid lid = 0;  // Where to send MADs: for a switch port, the switch's LID.
  LinkStatus link = LinkStatus::kNone;
  // As this end reported it, else as the other end did.
  PortState state = PortState::kUnknown;
  std::optional<PortId> peer = {};    // If the link is not up, the last known peer.
  std::optional<LinkRate> rate = {};  // Likewise.
  EnabledRates enabled = {};
  bool runs_subnet_manager = false;
  bool awaits_walk = false;  // The link came up after the last walk, so its peer has not been looked for.
  std::optional<WallTime> missing_since = {};  // When the link stopped being kUp.
  // An end node's port has 2^lmc LIDs, from `lid` on. 0 where a saved file does not say.
  uint8_t lmc = 0;
  bool peer_ignores_key = false;  // The link is up, and its far end did not answer an SMP with its M_Key.

  bool operator==(const Port&) const = default;
};

// An immutable fabric. Nodes are sorted by GUID and ports by id; both are referred to by index.
class Topology {
 public:
  Topology() = default;
  // Keeps the first of each duplicate, and drops ports and peers that refer to nothing.
  Topology(std::vector<Node> nodes, std::vector<Port> ports);

  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<Port>& ports() const { return ports_; }

  std::optional<size_t> find_node(Guid guid) const;
  std::optional<size_t> find_port(PortId id) const;
  // Returns the index here of a port of `other`, which may be an earlier or a later topology.
  std::optional<size_t> same_port(const Topology& other, size_t port) const {
    return this == &other ? port : find_port(other.ports_[port].id);
  }

  size_t node_index_of(size_t port) const { return node_of_port_[port]; }
  const Node& node_of(size_t port) const { return nodes_[node_of_port_[port]]; }
  // If the link is down, the peer returned may be cabled to another port by now.
  std::optional<size_t> peer_of(size_t port) const;

  // Returns the link's data rate in bytes a second, unless it is down or its node has left.
  std::optional<double> capacity_of(size_t port) const;

  // A node's ports are those from first_port(node) up to first_port(node + 1).
  size_t first_port(size_t node) const { return first_port_[node]; }
  std::span<const Port> ports_of(size_t node) const;

  // Whether the port is one plane of a multi-plane adapter's port, such as a ConnectX-8's. Each plane has a
  // link of its own, and all share one LID and port GUID.
  bool is_plane(size_t port) const { return first_plane_[port] != kNoPort; }
  // Returns the plane that stands for all the planes of its port, or the port itself if it is no plane.
  size_t first_plane(size_t port) const { return is_plane(port) ? first_plane_[port] : port; }
  // Returns the number of the plane, which is that of the port, or 0 for a port that is no plane.
  uint8_t plane_number(size_t port) const { return is_plane(port) ? ports_[port].id.number : 0; }
  // Whether another plane is asked in this one's place: the first whose link is up, else the first pollable.
  bool is_spare_plane(size_t port) const;
  bool has_planes() const;

  // Whether the port should have counters to read. A switch's does even while its link is down.
  bool should_answer(size_t port) const;
  // Whether it is worth sending a MAD about this port: it should answer, and we know where to send.
  bool is_pollable(size_t port) const;

  bool operator==(const Topology&) const = default;

 private:
  static constexpr uint32_t kNoPort = UINT32_MAX;

  void find_planes(size_t node);

  std::vector<Node> nodes_;
  std::vector<Port> ports_;
  std::vector<uint32_t> node_of_port_;
  std::vector<uint32_t> peer_of_port_;
  std::vector<uint32_t> first_plane_;
  std::vector<uint32_t> first_port_ = {0};
};

}  // namespace ibscope
