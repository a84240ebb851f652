#pragma once

#include <map>

#include "fabric/polling/background_scan.h"
#include "fabric/qos/fabric_qos.h"

namespace ibscope {

// One reading of the QoS settings of all linked ports. Each port's SMPs follow one another, so a port that
// fails costs no more of them.
class QosReader : public BackgroundScan::Reader {
 public:
  // A switch has an SL2VL row for each pair of input and output port. For each output, one row is read, or
  // all of them if `all_input_ports`.
  QosReader(const Topology& topology, Engine& smp, bool all_input_ports, const Deadline& deadline);

  bool read(std::span<const Endpoint> group, std::span<BackgroundScan::Response> responses) override;
  void keep(size_t member) override;

  FabricQos take_result() { return std::move(result_); }

 private:
  struct Draft {
    size_t port = 0;
    std::vector<Request> to_send = {};  // The last goes first.
    PortQosInfo info = {};
    QosProfile profile = {};
    std::map<SlToVl, unsigned> inputs_by_row = {};
    std::optional<Outcome> outcome = {};  // Once it is finished.
  };

  void start_ports(size_t member, Batch& batch);
  void handle(const Request& request, const Reply& reply, Batch& batch);
  bool accept(const Request& request, Bytes data, Draft& draft) const;
  void plan_tables(const Request& port_info, Draft& draft) const;
  std::vector<uint8_t> input_ports(size_t output) const;
  std::span<Draft> drafts_of(size_t member);
  BackgroundScan::Response response_of(size_t member);

  const Topology& topology_;
  Engine& smp_;
  const bool all_input_ports_;
  const Deadline& deadline_;

  std::vector<Draft> drafts_;
  std::vector<size_t> first_draft_;  // For each member of the group, and one more.
  std::map<QosProfile, uint32_t> profile_numbers_;
  FabricQos result_;
};

}  // namespace ibscope
