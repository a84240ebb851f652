#include "collectors/details/collector.h"

#include <fmt/core.h>

#include "collectors/common/scan_outcome.h"
#include "collectors/context.h"
#include "collectors/details/metrics.h"
#include "fabric/counters/analysed_sweep.h"
#include "fabric/details/detail_reader.h"
#include "support/error.h"

namespace ibscope::collectors {
namespace {

using namespace std::chrono_literals;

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

class DetailsCollector : public Collector {
 public:
  DetailsCollector(Context& context, DetailGroups groups)
      : context_(context),
        wanted_(groups.attributes(context.fabric.settings().allow_smps)),
        memory_(DetailMemory::from_saved(context.state.saved_counters("details"))),
        scan_(context.clock, 2min) {}

  Collected collect(const Inputs& inputs, const Deadline& deadline) override {
    const Engines engines = context_.fabric.engines(context_.fabric.own_ports());
    const std::shared_ptr<const AnalysedSweep> swept = inputs.find<AnalysedSweep>();
    if (!swept) {
      throw Unavailable("the last sweep failed, and details build on it");
    }
    const Sweep& sweep = *swept->sweep;
    Engine* smp = context_.fabric.settings().allow_smps ? &engines.smp : nullptr;

    memory_.forget_all_but(*sweep.topology);
    DetailReader reader({sweep, engines, wanted_, context_.clock, deadline}, memory_);
    const BackgroundScan::Result result = scan_.run({*sweep.topology, &sweep, smp, deadline}, reader);
    if (context_.state.enabled()) {
      context_.state.save("details", memory_.to_saved());
    }

    const auto rows = std::make_shared<const DetailRows>(reader.take_counters());
    Collected collected{.failure = conclude(result, "details", context_)};
    collected.raw_results.put(std::make_shared<const DetailColumns>(
        add_detail_metrics(sweep.topology, context_.labels.of(sweep.topology), rows, collected.snapshot)));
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
      .needs = latest<AnalysedSweep>(),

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

}  // namespace ibscope::collectors
