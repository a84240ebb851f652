#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>
#include <set>

#include "fabric/analysis/tiers.h"
#include "tests/support/sketch.h"

namespace ibscope {
namespace {

// A fabric drawn from a seed. Each switch's name starts with its true tier, or with "none".
class DrawnFabric {
 public:
  explicit DrawnFabric(unsigned seed) : random_(seed) {}

  int between(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }

  void link(const std::string& one, const std::string& other, int cables = 1) {
    for (int cable = 0; cable < cables; ++cable) {
      sketch.link(one, other);
    }
    switches_.insert({one, other});
  }

  // The first two leaves are nearly full. Of the others, a sixth are empty and a sixth nearly so.
  void populate(const std::string& leaf) {
    const int kind = leaves_.size() < 2 ? 2 : between(0, 5);
    sketch.add_hosts(leaf, kind < 2 ? kind * between(1, 3) : between(12, 18));
    leaves_.push_back(leaf);
  }

  void two_tiers(int spines, int spines_per_leaf) {
    const int cables = between(1, 2);
    for (int leaf = between(2 * spines, 18); leaf > 0; --leaf) {
      for (int spine = 0; spine < spines_per_leaf; ++spine) {
        link(named("leaf", leaf), named("spine", (leaf + spine) % spines), cables);
      }
      populate(named("leaf", leaf));
    }
  }

  void three_tiers() {
    const int pods = between(2, 6);
    const int spines = between(2, 4);
    const int cores_per_spine = between(2, 3);
    for (int leaf = 0; leaf < pods * 6; ++leaf) {
      for (int spine = 0; spine < spines; ++spine) {
        link(named("leaf", leaf), named("spine", leaf % pods * spines + spine), 2);
      }
      populate(named("leaf", leaf));
    }
    for (int spine = 0; spine < pods * spines; ++spine) {
      for (int core = 0; core < cores_per_spine; ++core) {
        link(named("spine", spine), named("core", spine % spines * cores_per_spine + core), 2);
      }
    }
  }

  // Line boards count as spines, unless they carry hosts. Edges take boards in fixed groups or in turn.
  void director(int unused_boards, int boards_with_hosts, bool wide_edges = false) {
    const int boards_per_edge = wide_edges ? between(6, 9) : between(2, 4);
    const int boards = boards_per_edge * (wide_edges ? between(1, 2) : between(3, 4));
    const int step = between(0, 1) == 0 ? 1 : boards_per_edge;
    for (int board = 0; board < boards + unused_boards + boards_with_hosts; ++board) {
      const bool has_hosts = board >= boards + unused_boards;
      for (int chip = 0; chip < 6; ++chip) {
        link(named(has_hosts ? "leaf board" : "spine", board), named("core", chip), wide_edges ? 4 : 2);
      }
      sketch.add_hosts(named(has_hosts ? "leaf board" : "spine", board), has_hosts ? between(8, 18) : 0);
    }
    for (int edge = between(boards, 2 * boards); edge > 0; --edge) {
      for (int board = 0; board < boards_per_edge; ++board) {
        link(named("leaf", edge), named("spine", (edge * step + board) % boards), 2);
      }
      populate(named("leaf", edge));
    }
  }

  // Hangs edge switches on one leaf or two, some of them behind another edge.
  void chain_edges() {
    const int count = static_cast<int>(leaves_.size());
    for (int edge = between(1, std::min(3, count / 4)); edge > 0; --edge) {
      const std::string name = named("leaf chained", edge);
      for (int parent = between(1, 2); parent > 0; --parent) {
        link(name, leaves_[between(0, count - 1)]);
      }
      sketch.add_hosts(name, between(1, 22));
      if (between(0, 2) == 0) {
        link(name + " behind", name);
        sketch.add_hosts(name + " behind", between(1, 22));
      }
    }
  }

  void grid(const std::vector<int>& sides, bool wraps) {
    const int cells = std::accumulate(sides.begin(), sides.end(), 1, std::multiplies<>());
    const int fewest_hosts = between(0, 8);
    for (int cell = 0; cell < cells; ++cell) {
      int stride = 1;
      for (const int side : sides) {
        const int at = cell / stride % side;
        if (wraps || at + 1 < side) {
          link(named("none", cell), named("none", cell + ((at + 1) % side - at) * stride));
        }
        stride *= side;
      }
      sketch.add_hosts(named("none", cell), between(fewest_hosts, 8));
    }
  }

  // A group is a full mesh or, in a Dragonfly+, a tree of two tiers.
  void dragonfly(bool plus) {
    const int groups = between(2, 7);
    const int size = between(3, 6);
    const auto at = [](const char* role, int group, int index) {
      return fmt::format("none {} {}.{}", role, group, index);
    };
    for (int group = 0; group < groups; ++group) {
      for (int one = 0; one < size; ++one) {
        for (int other = 0; other < (plus ? size : one); ++other) {
          link(at(plus ? "low" : "top", group, one), at("top", group, other));
        }
        sketch.add_hosts(at(plus ? "low" : "top", group, one), between(6, 8));
        for (int other = 0; other < group; ++other) {
          if (plus || one == (group + other) % size) {
            link(at("top", group, one), at("top", other, one));
          }
        }
      }
    }
  }

  std::string misplaced() {
    for (const std::string& name : switches_) {
      sketch.node(name).port_count = 40;
    }
    const Topology topology = sketch.topology();
    const std::vector<Tier> tiers = find_tiers(topology);
    std::string wrong;
    for (size_t index = 0; index < tiers.size(); ++index) {
      const Node& node = topology.nodes()[index];
      if (node.is_switch() &&
          !node.name.starts_with(tiers[index] == kNoTier ? "none" : tier_name(tiers[index]))) {
        wrong += fmt::format("{} is in tier {}; ", node.name, tiers[index]);
      }
    }
    return wrong;
  }

  test::Sketch sketch;

 private:
  static std::string named(const char* role, int number) { return fmt::format("{} {}", role, number); }

  std::mt19937 random_;
  std::set<std::string> switches_;
  std::vector<std::string> leaves_;
};

struct FabricFamily {
  const char* name;
  std::function<void(DrawnFabric&)> draw;
};

std::vector<FabricFamily> fabric_families() {
  using F = DrawnFabric;
  const auto full = [](F& f) {
    const int spines = f.between(2, 6);
    f.two_tiers(spines, spines);
  };
  return {{"two tiers", full},
          {"two tiers, leaves on some spines", [](F& f) { f.two_tiers(f.between(4, 5), 3); }},
          {"three tiers", [](F& f) { f.three_tiers(); }},
          {"director", [](F& f) { f.director(f.between(0, 3), 0); }},
          {"director, edges on most boards", [](F& f) { f.director(f.between(0, 3), 0, true); }},
          {"director with hosts",
           [](F& f) {
             const int unused_boards = f.between(0, 2);
             f.director(unused_boards, f.between(1, 4));
           }},
          {"two tiers and chains",
           [=](F& f) {
             full(f);
             f.chain_edges();
           }},
          {"three tiers and chains",
           [](F& f) {
             f.three_tiers();
             f.chain_edges();
           }},
          {"director and chains",
           [](F& f) {
             f.director(1, 0);
             f.chain_edges();
           }},
          {"mesh",
           [](F& f) {
             f.grid({f.between(3, 6), f.between(4, 6)}, false);
           }},
          {"torus",
           [](F& f) {
             f.grid({f.between(3, 5), f.between(4, 5), f.between(1, 4)}, true);
           }},
          {"hypercube", [](F& f) { f.grid(std::vector<int>(f.between(4, 6), 2), false); }},
          {"dragonfly", [](F& f) { f.dragonfly(false); }},
          {"dragonfly+", [](F& f) { f.dragonfly(true); }}};
}

// A few draws cannot be told from another shape, as when nearly all of a director's edge switches are empty.
TEST(SlowTierVariations, AreRightForAtLeast97InAHundredOfEachFamily) {
  int wrong_in_all = 0;
  for (const FabricFamily& family : fabric_families()) {
    std::vector<std::string> wrong;
    for (unsigned seed = 1000; seed < 1100; ++seed) {
      DrawnFabric fabric(seed);
      family.draw(fabric);
      if (const std::string misplaced = fabric.misplaced(); !misplaced.empty()) {
        wrong.push_back(fmt::format("seed {}: {}", seed, misplaced));
      }
    }
    EXPECT_LE(wrong.size(), 3U) << family.name << ": " << testing::PrintToString(wrong);
    wrong_in_all += static_cast<int>(wrong.size());
  }
  RecordProperty("wrong", wrong_in_all);
}

}  // namespace
}  // namespace ibscope
