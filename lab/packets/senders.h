#pragma once

#include "lab/packets/workload.h"

namespace ibscope::packets {

struct Packet {
  uint16_t to = 0;
  uint16_t job = 0;
  uint32_t arrived = 0;  // The slot in which it entered its present buffer.
};

// Runs the jobs: knows what each host has left to send.
class Senders {
 public:
  Senders(const std::vector<Job>& jobs, size_t devices);

  // Begins the steps that are due.
  void begin_slot(size_t slot);
  bool has_packet(size_t host) const {
    return !hosts_[host].messages.empty() && hosts_[host].next_slot <= static_cast<double>(slot_);
  }
  Packet take_packet(size_t host);
  void deliver(const Packet& packet);

 private:
  struct Host {
    std::vector<Message> messages;
    size_t turn = 0;
    size_t job = 0;
    double next_slot = 0;
  };
  struct Progress {
    size_t step = 0;
    size_t undelivered = 0;
    size_t next_slot = 0;
    size_t pass_began = 0;
  };

  const std::vector<Job>& jobs_;
  std::vector<Host> hosts_;
  std::vector<Progress> progress_;
  size_t slot_ = 0;
};

}  // namespace ibscope::packets
