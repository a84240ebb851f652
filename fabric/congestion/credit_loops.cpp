#include "fabric/congestion/credit_loops.h"

#include <algorithm>

namespace ibscope {

void find_credit_loops(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                       const std::function<bool(size_t)>& unexplained,
                       const std::function<void(std::vector<size_t>)>& found) {
  enum class Visit : uint8_t { kNotYet, kOnPath, kDone };
  std::vector<Visit> visits(pressures.size(), Visit::kNotYet);
  const auto is_open = [&](size_t port) {
    return pressures[port].frozen() && visits[port] != Visit::kDone && unexplained(port) &&
           !graph.faces_end_node(port);
  };
  for (size_t start = 0; start < visits.size(); ++start) {
    std::vector<size_t> path;
    if (is_open(start) && visits[start] == Visit::kNotYet) {
      path.push_back(start);
    }
    while (!path.empty()) {
      const size_t port = path.back();
      visits[port] = Visit::kOnPath;
      // This ignores the up/down rule: a tree has a credit loop only if some route breaks it.
      const std::vector<size_t> exits = graph.exits(graph.next_node(port));
      const auto next = std::find_if(exits.begin(), exits.end(), [&](size_t exit) {
        return is_open(exit) && !graph.turns_back(port, exit);
      });
      if (next == exits.end()) {
        visits[port] = Visit::kDone;
        path.pop_back();
      } else if (visits[*next] == Visit::kNotYet) {
        path.push_back(*next);
      } else {
        std::vector<size_t> loop(std::find(path.begin(), path.end(), *next), path.end());
        std::rotate(loop.begin(), std::min_element(loop.begin(), loop.end()), loop.end());
        found(std::move(loop));
        path.clear();
      }
    }
  }
}

}  // namespace ibscope
