// Random cabling and counters, which no real traffic would give: rings, cables within one switch, routers,
// adapters back to back, links that go down between sweeps, and readings that are missing.

#include <gtest/gtest.h>

#include <cmath>

#include "fabric/congestion/diagnosis.h"
#include "fabric/congestion/tracker.h"
#include "fabric/jobs/harm.h"
#include "fabric/routes/audit.h"
#include "lab/packets/dice.h"
#include "staged_rates.h"

namespace ibscope::test {
namespace {

class OddFabric {
 public:
  explicit OddFabric(uint64_t seed) : dice_(seed) {
    const size_t switches = dice_.whole(1, 5);
    const auto any_switch = [&] { return fmt::format("s{}", dice_.whole(1, switches)); };
    for (size_t link = dice_.whole(0, 9); link > 0; --link) {
      const std::string one = any_switch();
      cables_.push_back(sketch_.link(one, any_switch()));
    }
    for (size_t link = dice_.whole(1, 9); link > 0; --link) {
      const std::string name = fmt::format("n{}", dice_.whole(1, 6));
      const NodeKind kind = dice_.chance(0.2) ? NodeKind::kRouter : NodeKind::kAdapter;
      cables_.push_back(sketch_.attach(name, kind, any_switch()));
    }
    sketch_.node("lone").kind = NodeKind::kAdapter;
    cables_.push_back(sketch_.attach("n1", NodeKind::kAdapter, "lone"));
    Lid lid = 0;
    for (const PortId cable : cables_) {
      sketch_.port(cable).lid = ++lid;
      sketch_.peer(cable).lid = ++lid;
    }
  }

  std::shared_ptr<const Topology> change() {
    const size_t cable = dice_.whole(0, cables_.size() - 1);
    Port& end = sketch_.port(cables_[cable]);
    if (cables_.size() > 1 && dice_.chance(0.3)) {
      sketch_.unlink(cables_[cable]);
      cables_.erase(cables_.begin() + static_cast<std::ptrdiff_t>(cable));
    } else if (dice_.chance(0.3)) {
      end.rate.reset();
    } else {
      end.rate = sketch_.peer(end.id).rate = LinkRate{Speed::kHdr, 1};
    }
    last_ = std::make_shared<const Topology>(last_ ? sketch_.after(*last_) : sketch_.topology());
    return last_;
  }

  FabricRates rates() {
    StagedRates staged(*last_);
    for (size_t port = 0; port < last_->ports().size(); ++port) {
      const double load = dice_.chance(0.4) ? static_cast<double>(dice_.whole(0, 1)) : dice_.real(0, 1);
      const double stall = dice_.chance(0.5) ? 0 : (1 - load) * dice_.real(0.5, 1.1);
      PortRates& own = staged.load(staged.name_of(port), load, stall);
      if (dice_.chance(0.05)) {
        own = {};
      } else if (dice_.chance(0.05)) {
        staged.stick(staged.name_of(port), load);
      } else if (dice_.chance(0.05)) {
        own.utilisation = own.transmit_bytes_per_second = std::nullopt;
      } else if (dice_.chance(0.2)) {
        own.stall_share = own.stall_share ? std::nullopt : std::optional(stall);
      }
    }
    staged.rates.topology = last_;
    return staged.rates;
  }

  ForwardingTables tables() {
    ForwardingTables tables;
    for (const Node& node : last_->nodes()) {
      if (node.is_switch() && dice_.chance(0.9)) {
        const auto table = std::make_shared<ForwardingTable>();
        for (Lid lid = 1; lid <= 40; ++lid) {
          table->set(lid, static_cast<uint8_t>(dice_.whole(0, node.port_count + size_t{1})));
        }
        tables.by_switch[node.guid] = table;
      }
    }
    return tables;
  }

 private:
  packets::Dice dice_;
  Sketch sketch_;
  std::vector<PortId> cables_;
  std::shared_ptr<const Topology> last_;
};

// Two roots at one port would give a series twice.
void expect_sound_roots(const AnalysedTopology& fabric, const std::vector<Root>& roots) {
  const JobTable jobs(std::vector<Job>{{.id = "1", .hosts = {"n1", "n2"}}, {.id = "2", .hosts = {"n3"}}});
  std::set<size_t> ports;
  for (const AssessedRoot& assessed : assess_roots(fabric, roots, &jobs)) {
    const Root& root = *assessed.root;
    EXPECT_TRUE(ports.insert(root.port).second) << advice(*fabric.topology, root);
    EXPECT_FALSE(advice(*fabric.topology, root).empty());
    EXPECT_TRUE(root.suspected || std::isfinite(root.lost_bytes_per_second.value()));
    for (const HeldSender& sender : root.held_senders) {
      EXPECT_TRUE(sender.share.value_or(0) >= 0 && sender.share.value_or(0) <= 1) << sender.share.value_or(0);
    }
  }
}

TEST(OddFabrics, GiveSoundRootsAndAuditsWhileTheyChange) {
  for (uint64_t seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    OddFabric odd(seed);
    RootTracker tracker;
    for (int sweep = 0; sweep < 3; ++sweep) {
      const AnalysedTopology fabric(odd.change());
      const FabricRates rates = odd.rates();
      const std::vector<Root> roots = diagnose(rates, {}, &fabric.analysis);
      expect_sound_roots(fabric, roots);
      expect_sound_roots(fabric, tracker.update(fabric.topology, roots));
      for (const BurstSuspect& suspect : diagnose_with_suspects(rates, {}, &fabric.analysis).suspects) {
        EXPECT_FALSE(suspect.exits.empty());
      }
      for (const BrokenRoutes& loop :
           audit_routes(*fabric.topology, fabric.analysis.tiers, odd.tables()).loops) {
        EXPECT_EQ(loop.example.outcome, PathOutcome::kLoop);
      }
    }
  }
}

}  // namespace
}  // namespace ibscope::test
