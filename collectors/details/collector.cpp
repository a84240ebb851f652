#include "collectors/details/collector.h"

#include <fmt/core.h>

#include "collectors/common/scan_outcome.h"
#include "collectors/compat/treydock.h"
#include "collectors/context.h"
#include "fabric/details/detail_reader.h"
#include "support/error.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;

constexpr metrics::Metric kDetailSaturated{
    "infiniband_port_detail_saturated", metrics::Type::kGauge,
    "1 while a counter of the details collector is stuck at its maximum, so that its rate means nothing."};

using DetailRows = std::vector<std::shared_ptr<const DetailCounters>>;

struct DetailGroups {
  bool errors = true;
  bool vl_wait = true;
  bool sl_data = true;
  bool fec = true;

  DetailAttributeSet attributes(bool allow_smps) const {
    DetailAttributeSet set;
    const auto choose = [&](DetailAttribute attribute, bool on) { set[static_cast<size_t>(attribute)] = on; };
    choose(DetailAttribute::kDiscards, errors);
    choose(DetailAttribute::kReceiveErrors, errors);
    choose(DetailAttribute::kVlWait, vl_wait);
    choose(DetailAttribute::kSlTransmit, sl_data);
    choose(DetailAttribute::kSlReceive, sl_data);
    choose(DetailAttribute::kFec, fec && allow_smps);
    return set;
  }
};

metrics::Labels detail_index_label(const DetailSlot& slot) {
  constexpr std::array<std::string_view, 5> kNameByIndex{"", "reason", "vl", "sl", "lane"};
  return {{kNameByIndex.at(static_cast<size_t>(slot.field->index)), slot.index_text()}};
}

metrics::Snapshot detail_snapshot(const LabelledTopology& fabric,
                                  const std::shared_ptr<const DetailRows>& rows) {
  DetailSlotSet current;
  DetailSlotSet stuck;
  for (const auto& counters : *rows) {
    if (counters) {
      current |= counters->current();
      stuck |= counters->stuck();
    }
  }
  metrics::Snapshot snapshot;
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
      snapshot.add({name, metrics::Type::kCounter, field.help}, {fabric.port_labels, index, total_at});
      if (fabric.treydock && field.attribute == DetailAttribute::kReceiveErrors) {
        fabric.treydock->add_receive_error_detail(place.position, total_at, snapshot);
      }
    }
    if (stuck[slot]) {
      snapshot.add(kDetailSaturated, {fabric.port_labels, index.with({{"counter", field.name}}), flag_at});
    }
  }
  return snapshot;
}

class DetailsCollector : public Collector {
 public:
  DetailsCollector(Context& context, DetailGroups groups)
      : context_(context),
        wanted_(groups.attributes(context.fabric.settings().allow_smps)),
        memory_(DetailMemory::from_saved(context.state.saved_counters("details"))),
        scan_(context.clock, 2min) {}

  Collected collect(const Deadline& deadline) override {
    const Engines engines = context_.fabric.engines(context_.fabric.entry());
    const std::shared_ptr<const LabelledSweep> latest = context_.sweep.get();
    if (!latest) {
      throw Unavailable("the last sweep failed, and details build on it");
    }
    const Sweep& sweep = *latest->sweep;
    Engine* smp = context_.fabric.settings().allow_smps ? &engines.smp : nullptr;

    memory_.forget_all_but(*sweep.topology);
    DetailReader reader({sweep, engines, wanted_, context_.clock, deadline}, memory_);
    const BackgroundScan::Result result = scan_.run({*sweep.topology, &sweep, smp, deadline}, reader);
    if (context_.state.enabled()) {
      context_.state.save("details", memory_.to_saved());
    }

    const auto rows = std::make_shared<const DetailRows>(reader.take_counters());
    Collected collected{detail_snapshot(*latest->fabric, rows), conclude(result, "details", context_)};
    if (result.finished && result.endpoints_kept == 0) {
      collected.failure = "no device answered";
    }
    return collected;
  }

 private:
  Context& context_;
  const DetailAttributeSet wanted_;
  DetailMemory memory_;
  BackgroundScan scan_;
};

}  // namespace

CollectorSpec details_collector() {
  const auto groups = std::make_shared<DetailGroups>();
  return {
      .name = "details",
      .summary = "Errors and discards by reason, waits by VL, data by SL, and FEC counters",
      .on_by_default = false,
      .reach = Reach::kFabric,
      .input = "perf",
      .schedule = {.interval = 1min, .timeout = 50s},
      .flags = {switch_flag("collector.details.errors", groups->errors,
                            "Read discards and receive errors by reason: 10 series a port"),
                switch_flag("collector.details.vl-wait", groups->vl_wait,
                            "Read waits by VL: 16 series a port"),
                switch_flag("collector.details.sl-data", groups->sl_data,
                            "Read data by SL: 32 series a port"),
                switch_flag("collector.details.fec", groups->fec,
                            "Read FEC counters: 9 or 14 series for a 4x port")},
      .create = [groups](Context& context) { return std::make_unique<DetailsCollector>(context, *groups); }};
}

}  // namespace ibscope
