#include "collectors/perf/counter_groups.h"

#include <fmt/core.h>

#include "support/error.h"
#include "support/text.h"

namespace ibscope::collectors {
namespace {

std::string_view group_of(const CounterSpec& spec) {
  switch (spec.group) {
    case CounterGroup::kTraffic:
      return spec.id == Counter::kXmitData || spec.id == Counter::kRcvData ? "bytes" : "packets";
    case CounterGroup::kUnicastMulticast:
      return "unicast-multicast";
    case CounterGroup::kWait:
      return "wait";
    case CounterGroup::kError:
      break;
  }
  return "errors";
}

CounterSet counters_called(std::string_view name) {
  CounterSet counters;
  for (const CounterSpec& spec : kCounters) {
    if (name == group_of(spec) || name == spec.label) {
      counters.add(spec.id);
    }
  }
  if (counters.empty()) {
    throw Error(fmt::format(
        "'{}' is not bytes, packets, unicast-multicast, wait, errors, or one counter such as vl15_dropped",
        printable(name)));
  }
  return counters;
}

}  // namespace

Flag drop_counters_flag(CounterSet& dropped) {
  return {.name = "collector.perf.drop",
          .value_name = "GROUP,...",
          .help = "Do not export these: bytes, packets, unicast-multicast, wait, errors, or single counters",
          .set =
              [&dropped](std::string_view list) {
                for (size_t start = 0; start <= list.size();) {
                  const size_t end = std::min(list.find(',', start), list.size());
                  dropped.add(counters_called(trim(list.substr(start, end - start))));
                  start = end + 1;
                }
              },
          .repeatable = true};
}

}  // namespace ibscope::collectors
