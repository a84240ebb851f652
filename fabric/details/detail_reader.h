#pragma once

#include "fabric/access.h"
#include "fabric/details/detail_memory.h"
#include "fabric/polling/background_scan.h"

namespace ibscope {

// One reading of the optional counters of the ports that a sweep has read. It only sends Gets.
class DetailReader : public BackgroundScan::Reader {
 public:
  struct Scope {
    const Sweep& sweep;
    Engines engines;
    DetailAttributeSet wanted;
    const Clock& clock;
    const Deadline& deadline;
  };

  DetailReader(const Scope& scope, DetailMemory& memory);

  bool read(std::span<const Endpoint> group, std::span<BackgroundScan::Response> responses) override;
  void keep(size_t member) override;

  // Returns the counters of each port of the sweep; null where nothing was kept.
  std::vector<std::shared_ptr<const DetailCounters>> take_counters() { return std::move(kept_); }

 private:
  // Replies go into drafts, which are copies that only keep() stores, so replies from the wrong node leave no
  // trace.
  struct PortDraft {
    size_t port = 0;
    size_t member = 0;
    PortDetailMemory memory;
    DetailCounters counters;
  };

  struct DeviceDraft {
    const Endpoint* endpoint = nullptr;
    DeviceDetailMemory memory;
    size_t first_port = 0;  // Its drafts are those from here up to `end_port`.
    size_t end_port = 0;
    bool asked = false;
  };

  // How to read one attribute from the ports that need it.
  struct Query {
    bool by_smp = false;
    uint16_t attribute = 0;
    bool spare_subnet_managers = false;
    std::function<AttributeProbe&(DeviceDetailMemory&)> probe;
    // Says whether to ask about this port, and withholds whatever the reply is to replace.
    std::function<bool(PortDraft&)> prepare;
    std::function<void(PortDraft&, Bytes)> accept;
  };

  class Poll;

  void start_drafts(std::span<const Endpoint> group);
  Query fec_layout_query() const;
  Query counter_query(DetailAttribute attribute) const;
  bool totals_moved(DetailAttribute attribute, PortDraft& draft) const;
  std::optional<PortDetailMemory::Training> training_of(size_t port) const;

  const Scope scope_;
  const Topology& topology_;
  DetailMemory& memory_;
  std::vector<DeviceDraft> devices_;
  std::vector<PortDraft> ports_;
  std::vector<std::shared_ptr<const DetailCounters>> kept_;
};

}  // namespace ibscope
