#include "collectors/details/metrics.h"

#include <fmt/format.h>

namespace ibscope::collectors {
namespace {

constexpr metrics::Metric kDetailSaturated{
    "infiniband_port_detail_saturated", metrics::Type::kGauge,
    "1 while a counter of the details collector is stuck at its maximum, so that its rate means nothing."};

metrics::Labels detail_index_label(const DetailSlot& slot) {
  constexpr std::array<std::string_view, 5> kNameByIndex{"", "reason", "vl", "sl", "lane"};
  return {{kNameByIndex.at(static_cast<size_t>(slot.field->index)), slot.index_text()}};
}

}  // namespace

DetailColumns add_detail_metrics(const std::shared_ptr<const Topology>& topology,
                                 const TopologyLabels& labels, const std::shared_ptr<const DetailRows>& rows,
                                 metrics::Snapshot& snapshot) {
  DetailSlotSet current;
  DetailSlotSet stuck;
  for (const auto& counters : *rows) {
    if (counters) {
      current |= counters->current();
      stuck |= counters->stuck();
    }
  }
  DetailColumns columns{topology};
  for (size_t slot = 0; slot < kDetailSlotCount; ++slot) {
    const DetailSlot& place = detail_slots()[slot];
    const DetailField& field = *place.field;
    const auto counter_at = [rows, slot](size_t row) {
      const DetailCounters* counters = (*rows)[row].get();
      return counters != nullptr && counters->current()[slot] ? std::optional(counters->at(slot))
                                                              : std::nullopt;
    };
    const auto total_at = [counter_at, scale = field.scale](size_t row) {
      const std::optional<NarrowCounter> counter = counter_at(row);
      return counter ? std::optional<metrics::Value>(metrics::Integer{counter->total()} * scale)
                     : std::nullopt;
    };
    const auto flag_at = [counter_at, maximum = place.maximum()](size_t row) {
      const std::optional<NarrowCounter> counter = counter_at(row);
      return counter && counter->last == maximum ? std::optional<metrics::Value>(1) : std::nullopt;
    };
    const metrics::Labels index = detail_index_label(place);
    if (current[slot]) {
      const std::string name = fmt::format("infiniband_port_{}{}_total", field.name, field.unit);
      snapshot.add({name, metrics::Type::kCounter, field.help}, {labels.ports, index, total_at});
      columns.totals.emplace_back(&place, total_at);
    }
    if (stuck[slot]) {
      snapshot.add(kDetailSaturated, {labels.ports, index.with({{"counter", field.name}}), flag_at});
    }
  }
  return columns;
}

}  // namespace ibscope::collectors
