#include "collectors/links/collector.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/context.h"
#include "fabric/counters/analysed_sweep.h"
#include "fabric/links/link_watch.h"
#include "fabric/model/display_names.h"
#include "support/words.h"

namespace ibscope::collectors {
namespace {

class LinksCollector final : public Collector {
 public:
  explicit LinksCollector(Context& context) : context_(context) {}

  Collected collect(const Inputs& inputs, const Deadline& deadline) override {
    const std::shared_ptr<const AnalysedSweep> swept = inputs.find<AnalysedSweep>();
    if (!swept || !swept->sweep->fabric_answered || swept->sweep->ports_read == 0) {
      return {
          .results = ResultSet(std::make_shared<const LinkReadings>(LinkReadings{.confirmed = confirmed_})),
          .failure = "there is no sweep to follow the links by"};
    }
    const Sweep& sweep = *swept->sweep;
    const LocalPortPair own_ports = context_.fabric.own_ports();
    LinkReadings readings{.own_node = own_ports.gsi.node_guid, .time = context_.clock.wall_time()};
    LinkWatch::Result result =
        watch_.look(sweep, inputs.find<LastWalk>().get(), context_.fabric.engines(own_ports),
                    context_.clock.now(), deadline);

    // Only a walk can tell for sure what is at the far end of a link that has come up, or settle a suspect
    // whose switch is silent.
    if (!result.unanswered.empty() || std::any_of(result.changes.begin(), result.changes.end(),
                                                  [](const LinkReading& one) { return one.physically_up; })) {
      context_.request_run("topology");
    }
    Collected collected;
    if (!sweep.finished) {
      collected.failure = "the sweep did not reach every link";
    } else if (!result.unanswered.empty()) {
      collected.failure = fmt::format("{} may have changed, and no PortInfo came for {}",
                                      count_of(result.unanswered.size(), "link"),
                                      port_words(*sweep.topology, result.unanswered.front()));
    } else if (result.read_every_switch) {
      confirmed_ = sweep.started;
    }
    readings.changes = std::move(result.changes);
    readings.confirmed = confirmed_;
    collected.results.put(std::make_shared<const LinkReadings>(std::move(readings)));
    return collected;
  }

 private:
  Context& context_;
  LinkWatch watch_;
  std::optional<TimePoint> confirmed_;
};

}  // namespace

CollectorSpec links_collector() {
  return {.name = "links",
          .summary =
              "Keeps the topology's links up to date between walks, by asking about those that a sweep makes "
              "suspect",
          .activity = "Asking about the links",
          .reach = Reach::kFabricBySmp,
          .needs = current<AnalysedSweep>(),
          .uses = {latest<LastWalk>()},
          .gives = {typeid(LinkReadings)},
          .amends = "topology",
          .schedule = {.trigger = Trigger::kInput, .timeout = std::chrono::seconds(30)},
          .create = [](Context& context) { return std::make_unique<LinksCollector>(context); }};
}

}  // namespace ibscope::collectors
