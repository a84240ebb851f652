#pragma once

#include <map>
#include <memory>

#include "fabric/model/counter.h"

namespace ibscope {

// For each port, the error totals that stand far out from those of its peers. Few ports have any, and copies
// share them.
class OutlyingTotals {
 public:
  using ByPort = std::map<size_t, CounterValues>;

  struct Iterator {
    const OutlyingTotals* totals;
    size_t port;

    const CounterValues& operator*() const { return (*totals)[port]; }
    void operator++() { ++port; }
    bool operator==(const Iterator&) const = default;
  };

  OutlyingTotals(size_t ports, ByPort by_port)
      : ports_(ports), by_port_(std::make_shared<const ByPort>(std::move(by_port))) {}

  const CounterValues& operator[](size_t port) const {
    static constexpr CounterValues kNone;
    const auto found = by_port_->find(port);
    return found == by_port_->end() ? kNone : found->second;
  }
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, ports_}; }

 private:
  size_t ports_;
  std::shared_ptr<const ByPort> by_port_;
};

}  // namespace ibscope
