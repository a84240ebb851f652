#include "fabric/mad/umad.h"

#include <endian.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <infiniband/umad.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <mutex>

#include "fabric/mad/attributes.h"
#include "support/error.h"
#include "support/file.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;

constexpr uint16_t kFullMember = 0x8000;
constexpr uint16_t kDefaultPartition = 0xFFFF;
constexpr Duration kPartitionTableLife = 1min;

// libibumad's set-up keeps unguarded globals, and so does ibsim's first connection.
std::mutex umad_setup_mutex;

int whole_milliseconds(Duration duration) {
  return static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(duration).count());
}

void append_ports_of(const char* device, std::vector<LocalPort>& ports) {
  umad_ca_t adapter{};
  if (umad_get_ca(device, &adapter) < 0) {
    return;
  }
  for (const umad_port_t* port : adapter.ports) {
    if (port == nullptr) {
      continue;
    }
    const std::string_view link_layer = port->link_layer;
    ports.push_back({.device = device,
                     .number = port->portnum,
                     .node_guid = be64toh(adapter.node_guid),
                     .port_guid = be64toh(port->port_guid),
                     .lid = static_cast<Lid>(port->base_lid),
                     .state = port->state <= 4 ? static_cast<PortState>(port->state) : PortState::kUnknown,
                     .infiniband = link_layer == "InfiniBand" || link_layer == "IB",
                     .has_smi = (be32toh(port->capmask) & port_capability::kSmDisabled) == 0});
  }
  umad_release_ca(&adapter);
}

[[noreturn]] void throw_open_error(const LocalPort& port, int code) {
  if (code == EACCES || code == EPERM) {
    throw Unavailable(
        fmt::format("no permission to open the umad device of {}: give this user read and write access to "
                    "/dev/infiniband/umad*, or run as root",
                    port.name()));
  }
  throw Unavailable(
      fmt::format("cannot open the umad device of {} ({}): check that /dev/infiniband/umad* exists",
                  port.name(), errno_text(code)));
}

class UmadTransport final : public Transport {
 public:
  UmadTransport(LocalPort port, MadClass mad_class) : port_(std::move(port)) {
    const std::lock_guard lock(umad_setup_mutex);
    // Check for the kernel module first: libibumad would remember its absence for the life of the process.
    if (!FileDescriptor(open(IB_UMAD_ABI_DIR "/" IB_UMAD_ABI_FILE, O_RDONLY | O_CLOEXEC))) {
      throw Unavailable("the kernel offers no umad devices: run 'modprobe ib_umad'");
    }
    errno = ENODEV;
    handle_ = umad_open_port(port_.device.c_str(), port_.number);
    if (handle_ < 0) {
      throw_open_error(port_, errno);
    }
    agent_ = umad_register(handle_, spec_of(mad_class).number, 1, 0, nullptr);
    if (agent_ < 0) {
      const int code = errno;
      umad_close_port(handle_);
      throw Unavailable(fmt::format(
          "{} cannot send {} ({}): use a physical function; a multi-plane adapter needs an SMI sub-device "
          "('rdma dev add NAME type SMI parent {}')",
          port_.name(), spec_of(mad_class).plural, errno_text(code), port_.device));
    }
  }
  UmadTransport(const UmadTransport&) = delete;
  UmadTransport& operator=(const UmadTransport&) = delete;

  ~UmadTransport() override {
    const std::lock_guard lock(umad_setup_mutex);
    umad_unregister(handle_, agent_);
    umad_close_port(handle_);
  }

  void send(const Address& address, const Mad& mad, Duration timeout) override {
    buffer_ = {};
    std::memcpy(umad_get_mad(&buffer_), mad.data(), mad.size());
    umad_set_addr(&buffer_, address.lid, static_cast<int>(address.queue_pair), address.service_level,
                  static_cast<int>(address.q_key));
    if (address.queue_pair != 0) {
      umad_set_pkey(&buffer_, p_key_index(address));
    }
    // With a timeout of 0 the kernel would drop the reply.
    if (umad_send(handle_, agent_, &buffer_, kMadBytes, std::max(1, whole_milliseconds(timeout)), 0) < 0) {
      throw_lost("send");
    }
  }

  bool receive(Received& received, Duration wait) override {
    errno = 0;
    const int ready = umad_poll(handle_, whole_milliseconds(wait));
    if (ready == -ETIMEDOUT || (ready < 0 && errno == EINTR)) {
      return false;
    }
    int length = kMadBytes;
    // A removed device polls as ready, and then fails to read.
    if (ready < 0 || umad_recv(handle_, &buffer_, &length, 0) < 0) {
      throw_lost("receive");
    }
    received.length = std::min(kMadBytes, static_cast<size_t>(length));
    received.error = umad_status(&buffer_);
    std::memcpy(received.mad.data(), umad_get_mad(&buffer_), received.length);
    return true;
  }

 private:
  [[noreturn]] void throw_lost(std::string_view action) const {
    const int code = errno;
    throw Error(fmt::format("cannot {} on {} ({}); its device will be reopened", action, port_.name(),
                            errno_text(code)));
  }

  int p_key_index(const Address& address) {
    const std::optional<uint16_t>& p_key = address.p_key;
    // The subnet manager may rewrite the table at any time.
    if (const TimePoint now = system_clock().now(); now >= partitions_expire_) {
      read_partitions();
      partitions_expire_ = now + kPartitionTableLife;
    }
    const std::optional<int> index = find_p_key_index(partitions_, p_key.value_or(kDefaultPartition));
    // A redirect to a partition that we are not in just times out, and costs only that device.
    if (!index && p_key && !address.redirected && (*p_key | kFullMember) != kDefaultPartition) {
      throw Error(fmt::format("{} is not a member of partition {:#06x}", port_.name(), *p_key));
    }
    return index.value_or(0);
  }

  void read_partitions() {
    umad_port_t port{};
    if (umad_get_port(port_.device.c_str(), port_.number, &port) >= 0) {
      partitions_.assign(port.pkeys, port.pkeys + port.pkeys_size);
      umad_release_port(&port);
    }
  }

  const LocalPort port_;
  int handle_ = -1;
  int agent_ = -1;
  alignas(ib_user_mad_t) std::array<uint8_t, sizeof(ib_user_mad_t) + kMadBytes> buffer_{};
  std::vector<uint16_t> partitions_;
  TimePoint partitions_expire_;
};

}  // namespace

std::vector<LocalPort> list_umad_ports(const std::string& device) {
  std::unique_lock lock(umad_setup_mutex);
  umad_device_node* devices = umad_get_ca_device_list();
  // Listing the ports queries firmware, which can hang, so it is done without the lock.
  lock.unlock();
  std::vector<LocalPort> ports;
  for (const umad_device_node* node = devices; node != nullptr; node = node->next) {
    if (device.empty() || device == node->ca_name) {
      append_ports_of(node->ca_name, ports);
    }
  }
  umad_free_ca_device_list(devices);
  std::stable_sort(ports.begin(), ports.end(),
                   [](const LocalPort& left, const LocalPort& right) { return left.device < right.device; });
  return ports;
}

std::unique_ptr<Transport> open_umad_transport(const LocalPort& port, MadClass mad_class) {
  return std::make_unique<UmadTransport>(port, mad_class);
}

std::optional<int> find_p_key_index(std::span<const uint16_t> table, uint16_t p_key) {
  for (const int wanted : {p_key | kFullMember, p_key & ~kFullMember}) {
    if (const auto found = std::find(table.begin(), table.end(), wanted); found != table.end()) {
      return static_cast<int>(found - table.begin());
    }
  }
  return std::nullopt;
}

}  // namespace ibscope
