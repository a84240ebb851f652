#include "exporter/api/cable_fields.h"

#include "fabric/physical/fabric_cables.h"
#include "fabric/physical/fabric_phy.h"

namespace ibscope::api {
namespace {

void write_light(JsonWriter& json, std::string_view name, const Light& light) {
  if (light.lanes.empty()) {
    json.field(name, std::nullopt);
    return;
  }
  json.key(name).object([&] {
    json.key("lanes_watts").array(light.lanes);
    json.field("low_limit_watts", light.low_limit);
    json.field("high_limit_watts", light.high_limit);
  });
}

void write_module(JsonWriter& json, const CableEnd& end, TimePoint now) {
  const Module& module = end.module;
  json.field("age_seconds", to_seconds(std::max(Duration::zero(), now - end.time)));
  json.field("vendor", module.vendor);
  json.field("part_number", module.part_number);
  json.field("serial", module.serial);
  json.field("kind", to_string(module.kind));
  json.field("length_meters", module.length_metres);
  json.field("firmware", module.firmware);
  json.field("temperature_celsius", module.celsius);
  json.field("temperature_limit_celsius", module.celsius_limit);
  write_light(json, "receive_power", module.received);
  write_light(json, "transmit_power", module.sent);
}

void write_phy(JsonWriter& json, const PortPhy& phy) {
  const std::optional<BitErrors> recent = phy.history.recent();
  json.field("fec", phy.training.fec ? phy.training.fec->name() : "");
  json.field("fec_margin_symbols", phy.fec_margin);
  json.field("last_down_reason", phy.last_down ? phy.last_down->reason() : "");
  json.field("bits", recent ? std::optional<double>(recent->bits) : std::nullopt);
  for (size_t stage = 0; stage < kBerStageNames.size(); ++stage) {
    const bool known = recent && phy.totals.total(PhyTotals::kRaw + stage);
    json.field(std::string(kBerStageNames.at(stage)) + "_ber",
               known ? std::optional(recent->rate(static_cast<BerStage>(stage))) : std::nullopt);
  }
}

void write_replacement(JsonWriter& json, const CableReplacements& replacements, PortId id) {
  const auto found = replacements.find(id);
  const bool replaced = found != replacements.end();
  json.field("previous_serial", replaced ? found->second.previous_serial : "");
  json.field("replaced_timestamp_seconds",
             replaced ? std::optional(to_seconds(found->second.found.time_since_epoch())) : std::nullopt);
}

}  // namespace

void write_cable_fields(JsonWriter& json, const View& view, size_t port) {
  const Topology& topology = *latest_fabric(view).topology;
  const PortId id = topology.ports()[port].id;
  const auto cables = view.results.find<FabricCables>();
  json.field("panel", panel_label(topology, port, cables.get()));
  if (const CableEnd* end = cables ? cables->find(id) : nullptr) {
    json.key("module").object([&] {
      write_module(json, *end, view.now);
      write_replacement(json, cables->replacements, id);
    });
  } else {
    json.field("module", std::nullopt);
  }
  const auto phy = view.results.find<FabricPhy>();
  if (const PortPhy* reading = phy ? phy->find(id) : nullptr) {
    json.key("phy").object([&] { write_phy(json, *reading); });
  } else {
    json.field("phy", std::nullopt);
  }
}

}  // namespace ibscope::api
