#include <algorithm>
#include <cstdlib>

#include "fabric/mad/packet.h"
#include "fabric/mad/perf_attributes.h"
#include "fabric/mad/smp_attributes.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ibscope;
  Received received{.length = std::min(size, kMadBytes)};
  std::copy_n(data, received.length, received.mad.begin());
  const Request request{.attribute = perf_attribute::kPortCounters, .payload = select_port(1)};
  for (const MadClass mad_class : {MadClass::kPerf, MadClass::kSubnet}) {
    if (classify_reply(mad_class, request, received) == ReplyKind::kOk && size < kMadBytes) {
      std::abort();
    }
  }
  const Bytes payload = data_of(MadClass::kPerf, received.mad);
  if (const std::optional<Address> address = redirect_address(payload);
      address && !is_unicast(address->lid)) {
    std::abort();
  }

  const CounterSources sources = PerfCapabilities::decode(payload).sources();
  CounterValues values;
  decode_port_counters(payload, sources.narrow, values);
  decode_port_counters_extended(payload, sources.wide, values);
  for (const CounterSpec& spec : kCounters) {
    if (sources.narrow.has(spec.id) && values.get(spec.id) > spec.narrow.maximum()) {
      std::abort();
    }
  }
  NodeInfo::decode(payload);
  const auto rate =
      PortLinkInfo::decode(payload, PortCapabilities::decode(payload), payload.subspan(64)).rate;
  if (rate && parse_link_rate(to_string(*rate)) != rate) {
    std::abort();
  }
  return 0;
}
