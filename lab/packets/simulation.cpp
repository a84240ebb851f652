// How packets move
//
// Each link ends in a buffer, and its port holds a credit for each free place there. A port with a packet and
// no credit waits. A packet that reaches a switch is queued for an output, but keeps its place in the buffer
// until it leaves, so one slow output can fill the buffer and stop the link for all. A host empties its
// buffer at its own rate. Credits come back at the end of the slot.
//
// A wait is followed from the full buffer to the output that most of its packets are queued for, and on from
// there while the buffers are full. The port where that ends is to blame.

#include "lab/packets/simulation.h"

#include <algorithm>
#include <bit>

#include "lab/packets/senders.h"

namespace ibscope::packets {
namespace {

constexpr size_t kUnsettled = SIZE_MAX;

class Simulation {
 public:
  Simulation(const Scenario& scenario, const Settings& settings)
      : scenario_(scenario),
        network_(scenario.network),
        settings_(settings),
        senders_(scenario.jobs, network_.devices.size()),
        wires_(network_.links.size()),
        records_(wires_.size()),
        blamed_(wires_.size()) {
    for (size_t link = 0; link < wires_.size(); ++link) {
      wires_[link].credits = scenario.buffer_packets;
      wires_[link].from_host = network_.is_host(network_.links[link].from);
      wires_[link].to_host = network_.is_host(network_.links[link].to);
      wires_[link].input = network_.links[Network::reverse(link)].port - 1;
      wires_[link].queues.resize(network_.devices[network_.links[link].from].links.size());
      wires_[link].slots_by_host.resize(network_.devices.size());
      wires_[link].slots_by_blamed.resize(wires_.size());
      records_[link].history.resize(settings.measured_slots);
    }
  }

  std::vector<LinkRecord> run() {
    for (slot_ = 0; slot_ < settings_.warm_up_slots + settings_.measured_slots; ++slot_) {
      senders_.begin_slot(slot_);
      active_.clear();
      for (size_t link = 0; link < wires_.size(); ++link) {
        wires_[link].activity = transmit(link);
        if (wires_[link].activity != Activity::kIdle || !wires_[link].at_host.empty()) {
          active_.push_back(link);
        }
      }
      if (slot_ >= settings_.warm_up_slots) {
        record_slot();
      }
      for (const size_t link : active_) {
        receive(link);
      }
      for (const size_t link : freed_) {
        ++wires_[link].credits;
      }
      freed_.clear();
    }
    for (size_t link = 0; link < wires_.size(); ++link) {
      sum_up(wires_[link], records_[link]);
    }
    return std::move(records_);
  }

 private:
  struct Wire {
    bool from_host = false;
    bool to_host = false;
    Activity activity = Activity::kIdle;
    size_t input = 0;  // Its number among the inputs of the device that it leads to.
    size_t credits = 0;
    size_t slots_left = 0;  // Until `packet` has crossed.
    Packet packet;

    std::vector<std::vector<Packet>> queues;  // By input.
    uint64_t inputs_queued = 0;
    size_t queued = 0;
    size_t last_input = 0;

    std::vector<Packet> at_host;
    double host_allowance = 0;

    std::vector<uint32_t> slots_by_host;
    std::vector<uint32_t> slots_by_blamed;
  };

  Activity transmit(size_t link) {
    Wire& wire = wires_[link];
    if (wire.slots_left > 0) {
      return Activity::kSending;
    }
    if (wire.from_host ? !senders_.has_packet(network_.links[link].from) : wire.queued == 0) {
      return Activity::kIdle;
    }
    if (wire.credits == 0) {
      return Activity::kWaiting;
    }
    --wire.credits;
    wire.packet = wire.from_host ? senders_.take_packet(network_.links[link].from) : dequeue(link);
    wire.slots_left = 4 / network_.links[link].lanes;
    return Activity::kSending;
  }

  size_t choose_input(const Wire& wire) const {
    const uint64_t later = wire.inputs_queued & (~uint64_t{1} << wire.last_input);
    size_t chosen = std::countr_zero(later != 0 ? later : wire.inputs_queued);
    if (settings_.arbitration == Arbitration::kOldestFirst) {
      for (size_t input = 0; input < wire.queues.size(); ++input) {
        if (!wire.queues[input].empty() &&
            wire.queues[input].front().arrived < wire.queues[chosen].front().arrived) {
          chosen = input;
        }
      }
    }
    return chosen;
  }

  Packet dequeue(size_t link) {
    Wire& wire = wires_[link];
    wire.last_input = choose_input(wire);
    std::vector<Packet>& queue = wire.queues[wire.last_input];
    const Packet packet = queue.front();
    queue.erase(queue.begin());
    if (queue.empty()) {
      wire.inputs_queued &= ~(uint64_t{1} << wire.last_input);
    }
    --wire.queued;
    freed_.push_back(Network::reverse(network_.devices[network_.links[link].from].links[wire.last_input]));
    return packet;
  }

  void receive(size_t link) {
    Wire& wire = wires_[link];
    if (wire.slots_left > 0 && --wire.slots_left == 0) {
      if (wire.to_host) {
        wire.at_host.push_back(wire.packet);
      } else {
        enqueue(network_.links[link].to, wire.input, wire.packet);
      }
    }
    if (!wire.at_host.empty() && (wire.host_allowance += network_.links[link].drain) >= 1) {
      wire.host_allowance -= 1;
      senders_.deliver(wire.at_host.front());
      wire.at_host.erase(wire.at_host.begin());
      freed_.push_back(link);
    }
  }

  void enqueue(size_t device, size_t input, Packet packet) {
    const std::vector<size_t>& ways = scenario_.routes[device][packet.to];
    size_t chosen = ways.front();
    if (ways.size() > 1) {
      // The search starts anywhere, so that equal queues share the traffic.
      const size_t first = dice_.whole(0, ways.size() - 1);
      chosen = ways[first];
      for (size_t step = 1; step < ways.size(); ++step) {
        const size_t way = ways[(first + step) % ways.size()];
        chosen = wires_[way].queued < wires_[chosen].queued ? way : chosen;
      }
    }
    packet.arrived = static_cast<uint32_t>(slot_);
    wires_[chosen].queues[input].push_back(packet);
    wires_[chosen].inputs_queued |= uint64_t{1} << input;
    ++wires_[chosen].queued;
  }

  // Returns the output that holds most of the buffer that `link` sends to, if the blame passes on.
  std::optional<size_t> next_in_chain(size_t link) const {
    const Wire& wire = wires_[link];
    if (wire.credits > 0 || wire.to_host) {
      return std::nullopt;
    }
    const std::vector<size_t>& outputs = network_.devices[network_.links[link].to].links;
    return *std::max_element(outputs.begin(), outputs.end(), [&](size_t one, size_t other) {
      return wires_[one].queues[wire.input].size() < wires_[other].queues[wire.input].size();
    });
  }

  size_t blame(size_t link) {
    chain_.clear();
    while (blamed_[link] == kUnsettled) {
      chain_.push_back(link);
      const std::optional<size_t> next = next_in_chain(link);
      if (!next) {
        blamed_[link] = link;
      } else if (const auto again = std::find(chain_.begin(), chain_.end(), *next); again != chain_.end()) {
        blamed_[link] = *std::min_element(again, chain_.end());
        std::for_each(again, chain_.end(), [&](size_t member) { records_[member].loop = blamed_[link]; });
      } else {
        link = *next;
      }
    }
    for (const size_t member : chain_) {
      blamed_[member] = blamed_[link];
    }
    return blamed_[link];
  }

  void record_slot() {
    std::fill(blamed_.begin(), blamed_.end(), kUnsettled);
    for (const size_t link : active_) {
      Wire& wire = wires_[link];
      records_[link].history[slot_ - settings_.warm_up_slots] = wire.activity;
      if (wire.activity == Activity::kSending) {
        ++wire.slots_by_host[wire.packet.to];
      } else if (wire.activity == Activity::kWaiting) {
        ++wire.slots_by_blamed[blame(link)];
      }
    }
  }

  void sum_up(const Wire& wire, LinkRecord& record) const {
    const auto measured = static_cast<double>(settings_.measured_slots);
    for (const uint32_t slots : wire.slots_by_host) {
      record.sending += slots / measured;
      record.sending_to_one_host = std::max(record.sending_to_one_host, slots / measured);
    }
    for (size_t blamed = 0; blamed < wires_.size(); ++blamed) {
      if (wire.slots_by_blamed[blamed] > 0) {
        record.waiting += record.waiting_for[blamed] = wire.slots_by_blamed[blamed] / measured;
      }
    }
  }

  const Scenario& scenario_;
  const Network& network_;
  const Settings& settings_;
  Senders senders_;
  Dice dice_{0};
  std::vector<Wire> wires_;
  std::vector<LinkRecord> records_;
  size_t slot_ = 0;

  // These four hold only for one slot.
  std::vector<size_t> active_;
  std::vector<size_t> freed_;  // The links that get a credit back.
  std::vector<size_t> blamed_;
  std::vector<size_t> chain_;
};

}  // namespace

std::vector<LinkRecord> simulate(const Scenario& scenario, const Settings& settings) {
  return Simulation(scenario, settings).run();
}

}  // namespace ibscope::packets
