#include "lab/packets/senders.h"

#include <algorithm>

namespace ibscope::packets {

Senders::Senders(const std::vector<Job>& jobs, size_t devices) : jobs_(jobs), hosts_(devices) {
  for (const Job& job : jobs) {
    progress_.push_back({.next_slot = job.first_slot, .pass_began = job.first_slot});
  }
}

void Senders::begin_slot(size_t slot) {
  slot_ = slot;
  for (size_t job = 0; job < jobs_.size(); ++job) {
    Progress& progress = progress_[job];
    if (progress.undelivered == 0 && progress.next_slot <= slot) {
      for (const Message& message : jobs_[job].steps[progress.step]) {
        hosts_[message.from].messages.push_back(message);
        hosts_[message.from].job = job;
        progress.undelivered += message.packets;
      }
    }
  }
}

Packet Senders::take_packet(size_t host) {
  Host& sender = hosts_[host];
  // A host may catch up by less than a slot, so that its pace need not be a whole number of slots.
  sender.next_slot = std::max(sender.next_slot, static_cast<double>(slot_) - 1) + 1 / jobs_[sender.job].pace;
  sender.turn %= sender.messages.size();
  Message& message = sender.messages[sender.turn];
  const Packet packet{.to = static_cast<uint16_t>(message.to), .job = static_cast<uint16_t>(sender.job)};
  if (--message.packets == 0) {
    sender.messages.erase(sender.messages.begin() + static_cast<std::ptrdiff_t>(sender.turn));
  } else {
    ++sender.turn;
  }
  return packet;
}

void Senders::deliver(const Packet& packet) {
  const Job& job = jobs_[packet.job];
  Progress& progress = progress_[packet.job];
  if (--progress.undelivered > 0 || ++progress.step < job.steps.size()) {
    return;
  }
  const auto communicated = static_cast<double>(slot_ + 1 - progress.pass_began);
  progress.next_slot = progress.pass_began + static_cast<size_t>(communicated / job.duty);
  progress.pass_began = progress.next_slot;
  progress.step = 0;
}

}  // namespace ibscope::packets
