#include "fabric/mad/perf_attributes.h"

namespace ibscope {
namespace {

constexpr uint16_t kHasExtended = 0x0200;
constexpr uint16_t kHasExtendedTrafficOnly = 0x0400;
constexpr uint16_t kHasXmitWait = 0x1000;
constexpr uint16_t kHasQp1Dropped = 0x8000;
constexpr uint32_t kHasWideErrors = 0x2;

}  // namespace

PerfCapabilities PerfCapabilities::decode(Bytes class_port_info) {
  return {read_be<uint16_t>(class_port_info, 2), read_be<uint32_t>(class_port_info, 4) >> 5};
}

CounterSources PerfCapabilities::sources() const {
  const bool extended = (mask & (kHasExtended | kHasExtendedTrafficOnly)) != 0;
  CounterSources sources;
  for (const CounterSpec& spec : kCounters) {
    if ((spec.id == Counter::kXmitWait && (mask & kHasXmitWait) == 0) ||
        (spec.id == Counter::kQp1Dropped && (mask & kHasQp1Dropped) == 0)) {
      continue;
    }
    bool wide = extended && (mask2 & kHasWideErrors) != 0;
    if (spec.group == CounterGroup::kTraffic) {
      wide = extended;
    } else if (spec.group == CounterGroup::kUnicastMulticast) {
      wide = (mask & kHasExtended) != 0;
    }
    if (wide) {
      sources.wide.add(spec.id);
    } else if (spec.narrow.bits != 0) {
      sources.narrow.add(spec.id);
    }
  }
  return sources;
}

PerfCapabilities PerfCapabilities::without_extended() const {
  return {static_cast<uint16_t>(mask & ~(kHasExtended | kHasExtendedTrafficOnly)), mask2};
}

// Not through libibmad, whose table puts QP1Dropped at VL15Dropped's place.
void decode_port_counters(Bytes data, CounterSet wanted, CounterValues& values) {
#pragma GCC unroll 32
  for (const CounterSpec& spec : kCounters) {
    if (wanted.has(spec.id)) {
      const NarrowField& field = spec.narrow;
      const auto word = read_be<uint32_t>(data, size_t{field.bit_offset} / 32 * 4);
      values.set(spec.id, word >> (32 - field.bit_offset % 32 - field.bits) & field.maximum());
    }
  }
}

void decode_port_counters_extended(Bytes data, CounterSet wanted, CounterValues& values) {
#pragma GCC unroll 32
  for (const CounterSpec& spec : kCounters) {
    if (wanted.has(spec.id)) {
      values.set(spec.id, read_be<uint64_t>(data, spec.wide_offset));
    }
  }
}

uint32_t clear_bits_of(CounterSet counters) {
  uint32_t bits = 0;
  for (const CounterSpec& spec : kCounters) {
    if (counters.has(spec.id) && spec.narrow.bits != 0) {
      bits |= uint32_t{1} << spec.narrow.clear_bit;
    }
  }
  return bits;
}

uint8_t decode_tick(Bytes port_samples_control) {
  return port_samples_control[2];
}

}  // namespace ibscope
