#include "fabric/mad/umad.h"

#include <fmt/core.h>
#include <infiniband/umad.h>
#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ctime>
#include <map>

#include "fabric/mad/umad_ports.h"
#include "fabric/sysfs/directory.h"
#include "support/error.h"
#include "support/text.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;

constexpr uint16_t kFullMember = 0x8000;
constexpr uint16_t kDefaultPartition = 0xFFFF;
constexpr Duration kPartitionTableLife = 5s;

int whole_milliseconds(Duration duration) {
  return static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(duration).count());
}

// It is asked for each MAD, and costs a fraction of the exact time.
Duration coarse_time() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

class UmadTransport final : public Transport {
 public:
  UmadTransport(LocalPort port, MadClass mad_class) : port_(std::move(port)), class_(mad_class) {
    handle_of(port_.number);
  }

  void send(const Address& address, const Mad& mad, Duration timeout) override {
    buffer_ = {};
    std::memcpy(umad_get_mad(&buffer_), mad.data(), mad.size());
    umad_set_addr(&buffer_, address.lid, static_cast<int>(address.queue_pair), address.service_level,
                  static_cast<int>(address.q_key));
    if (address.queue_pair != 0) {
      umad_set_pkey(&buffer_, p_key_index(address));
    }
    const UmadHandle& handle = handle_of(address.local_port != 0 ? address.local_port : port_.number);
    // With a timeout of 0 the kernel would drop the reply.
    if (umad_send(handle.descriptor(), handle.agent_for(mad_header::kClass.read(mad)), &buffer_, kMadBytes,
                  std::max(1, whole_milliseconds(timeout)), 0) < 0) {
      throw_lost("send");
    }
  }

  bool receive(Received& received, Duration wait) override {
    const int ready = poll(polled_.data(), polled_.size(), whole_milliseconds(wait));
    if (ready == 0 || (ready < 0 && errno == EINTR)) {
      return false;
    }
    const auto first =
        std::find_if(polled_.begin(), polled_.end(), [](const pollfd& one) { return one.revents != 0; });
    int length = kMadBytes;
    // A removed device polls as ready, and then fails to read.
    if (ready < 0 || first == polled_.end() || umad_recv(first->fd, &buffer_, &length, 0) < 0) {
      throw_lost("receive");
    }
    received.length = std::min(kMadBytes, static_cast<size_t>(length));
    received.error = umad_status(&buffer_);
    std::memcpy(received.mad.data(), umad_get_mad(&buffer_), received.length);
    return true;
  }

 private:
  // A multi-plane adapter's other ports are opened when a route first starts there.
  const UmadHandle& handle_of(int number) {
    auto found = handles_.find(number);
    if (found == handles_.end()) {
      LocalPort port = port_;
      port.number = number;
      found = handles_.try_emplace(number, port, class_).first;
      polled_.push_back({.fd = umad_get_fd(found->second.descriptor()), .events = POLLIN, .revents = 0});
    }
    return found->second;
  }

  [[noreturn]] void throw_lost(std::string_view action) const {
    const int code = errno;
    throw Error(fmt::format("cannot {} on {} ({}); its device will be reopened", action, port_.name(),
                            errno_text(code)));
  }

  int p_key_index(const Address& address) {
    const std::optional<uint16_t>& p_key = address.p_key;
    // The subnet manager may rewrite the table at any time.
    was_redirected_ = was_redirected_ || address.redirected;
    if (const Duration now = coarse_time(); now >= partitions_expire_) {
      // A redirect may use any other entry of the table.
      if (was_redirected_ || !is_still_full_member(p_key.value_or(kDefaultPartition))) {
        read_partitions();
      }
      partitions_expire_ = now + kPartitionTableLife;
    }
    const std::optional<int> index = find_p_key_index(partitions_, p_key.value_or(kDefaultPartition));
    // A redirect to a partition that we are not in just times out, and costs only that device.
    if (!index && p_key && !address.redirected && (*p_key | kFullMember) != kDefaultPartition) {
      throw Error(fmt::format("{} is not a member of partition {:#06x}", port_.name(), *p_key));
    }
    return index.value_or(0);
  }

  // This reads one file, where libibumad reads the whole table and the port's state: well over a hundred.
  bool is_still_full_member(uint16_t p_key) const {
    const auto entry = std::find(partitions_.begin(), partitions_.end(), p_key | kFullMember);
    if (entry == partitions_.end()) {
      return false;
    }
    try {
      const sysfs::Directory table(
          fmt::format(SYS_INFINIBAND "/{}/ports/{}/pkeys", port_.device, port_.number));
      return parse_decimal_or_hex(table.read(std::to_string(entry - partitions_.begin())).text) == *entry;
    } catch (const Error&) {
      // Sending needs no descriptor, and must go on without one.
      return false;
    }
  }

  void read_partitions() {
    umad_port_t port{};
    if (umad_get_port(port_.device.c_str(), port_.number, &port) >= 0) {
      partitions_.assign(port.pkeys, port.pkeys + port.pkeys_size);
      umad_release_port(&port);
    }
  }

  const LocalPort port_;
  const MadClass class_;
  std::map<int, UmadHandle> handles_;  // By port number.
  std::vector<pollfd> polled_;
  alignas(ib_user_mad_t) std::array<uint8_t, sizeof(ib_user_mad_t) + kMadBytes> buffer_{};
  std::vector<uint16_t> partitions_;
  Duration partitions_expire_{};
  bool was_redirected_ = false;
};

}  // namespace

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
