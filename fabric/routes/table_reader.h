#pragma once

#include "fabric/polling/background_scan.h"
#include "fabric/routes/path.h"

namespace ibscope {

// For each switch, whether it says if it routes adaptively. It lasts from one reading to the next.
using AdaptiveRoutingProbes = std::map<Guid, AttributeProbe>;

// One reading of forwarding tables by SMP. Each switch is asked for SwitchInfo, then for blocks of 64
// entries, and last whether it routes adaptively, so that a switch which ignores that still has its table.
class TableReader : public BackgroundScan::Reader {
 public:
  struct Scope {
    const Topology& topology;
    Engine& smp;
    const Clock& clock;
    const Deadline& deadline;
    AdaptiveRoutingProbes& probes;
    // A table that is equal to its predecessor in these shares its memory. May be null.
    const ForwardingTables* previous = nullptr;
  };

  explicit TableReader(const Scope& scope) : scope_(scope) {}

  // Has read() fetch every block that holds a LID of the topology. Throws Error if they would be too many.
  void want_all_blocks();
  bool read(std::span<const Endpoint> group, std::span<BackgroundScan::Response> responses) override;
  void keep(size_t member) override;

  // In place of a scan: reads only the blocks that these paths use, one hop after another. Returns false if
  // the deadline came first.
  bool read_along(std::span<const PathRequest> paths);

  ForwardingTables take_result() { return std::move(result_); }

 private:
  using Blocks = std::set<uint32_t>;

  struct Draft {
    size_t node = 0;
    ForwardingTable table = {};
    Lid top = 0;  // Entries above this are not in use, whatever they hold.
    BackgroundScan::Response response = BackgroundScan::Response::kNotAsked;
  };

  void handle(const Request& request, const Reply& reply, Batch& batch);
  void ask_for_table(const Request& switch_info, Batch& batch);
  void handle_adaptive_routing(const Request& request, const Reply& reply, Batch& batch);
  static void accept_block(uint32_t block, Bytes data, Draft& draft);

  const Scope scope_;
  Blocks common_blocks_;
  std::map<size_t, Blocks> blocks_by_node_;  // These replace the common ones.
  std::vector<Draft> drafts_;                // For each member of the group.
  ForwardingTables result_;
};

}  // namespace ibscope
