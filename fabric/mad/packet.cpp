#include "fabric/mad/packet.h"

#include <algorithm>

namespace ibscope {
namespace {

constexpr uint32_t kGeneralServicesQKey = 0x80010000;
// The top bit of a modifier is a statement about the sender, and need not come back.
constexpr uint32_t kEchoedModifierBits = 0x7FFFFFFF;

bool answers(MadClass mad_class, const Request& request, const Received& received) {
  const Mad& mad = received.mad;
  return received.length >= kMadBytes && mad_header::kClass.read(mad) == spec_of(mad_class).number &&
         mad_header::kMethod.read(mad) == static_cast<uint8_t>(MadMethod::kGetResponse) &&
         (mad_header::kAttribute.read(mad) == request.attribute ||
          (mad_header::kStatus.read(mad) & mad_status::kRedirect) != 0);
}

bool is_about_the_same_port(MadClass mad_class, const Request& request, const Mad& mad) {
  switch (spec_of(mad_class).port_echo) {
    case PortEcho::kModifier:
      return ((mad_header::kModifier.read(mad) ^ request.modifier) & kEchoedModifierBits) == 0;
    case PortEcho::kPortSelect: {
      // A PerfMgt agent that is part of a driver leaves PortSelect at 0.
      const uint8_t port = perf_field::kPortSelect.read(data_of(mad_class, mad));
      return request.attribute == perf_attribute::kClassPortInfo ||
             port == perf_field::kPortSelect.read(request.payload) || port == 0;
    }
  }
  return false;
}

}  // namespace

Mad encode_request(MadClass mad_class, const Request& request, uint32_t transaction, const KeyStore& keys) {
  const MadClassSpec& spec = spec_of(mad_class);
  Mad mad{};
  mad_header::kBaseVersion.write(mad, 1);
  mad_header::kClass.write(mad, spec.number);
  mad_header::kClassVersion.write(mad, 1);
  mad_header::kMethod.write(mad, static_cast<uint8_t>(request.method));
  mad_header::kTransactionLow.write(mad, transaction);
  mad_header::kAttribute.write(mad, request.attribute);
  mad_header::kModifier.write(mad, request.modifier);
  if (spec.key_offset) {
    write_be(mad, *spec.key_offset, keys.find(mad_class).reveal_for_sending());
  }
  std::copy(request.payload.begin(), request.payload.end(), mad.begin() + spec.data_offset);
  return mad;
}

Address default_address(MadClass mad_class, Lid lid, const MadSettings& settings) {
  const MadClassSpec& spec = spec_of(mad_class);
  if (!spec.is_general_service()) {
    return {.lid = lid};
  }
  return {.lid = lid,
          .queue_pair = spec.queue_pair,
          .q_key = kGeneralServicesQKey,
          .service_level = settings.service_level,
          .p_key = settings.p_key};
}

ReplyKind classify_reply(MadClass mad_class, const Request& request, const Received& received) {
  if (!answers(mad_class, request, received)) {
    return ReplyKind::kMalformed;
  }
  const uint16_t status = mad_header::kStatus.read(received.mad);
  if (status == 0) {
    return is_about_the_same_port(mad_class, request, received.mad) ? ReplyKind::kOk : ReplyKind::kMalformed;
  }
  if ((status & mad_status::kBusy) != 0) {
    return ReplyKind::kBusy;
  }
  if ((status & mad_status::kRedirect) != 0) {
    return spec_of(mad_class).is_general_service() ? ReplyKind::kRedirect : ReplyKind::kMalformed;
  }
  const int code = status & mad_status::kCodeMask;
  return code != 0 && code <= mad_status::kUnsupportedAttribute ? ReplyKind::kUnsupported
                                                                : ReplyKind::kRejected;
}

std::optional<Address> redirect_address(Bytes class_port_info) {
  namespace field = class_port_info_field;
  const uint16_t p_key = field::kRedirectPKey.read(class_port_info);
  const Address address{.lid = field::kRedirectLid.read(class_port_info),
                        .queue_pair = field::kRedirectQueuePair.read(class_port_info),
                        .q_key = field::kRedirectQKey.read(class_port_info),
                        .service_level = field::kRedirectSl.read(class_port_info),
                        .p_key = p_key != 0 ? std::optional(p_key) : std::nullopt,
                        .redirected = true};
  return is_unicast(address.lid) && address.queue_pair != 0 ? std::optional(address) : std::nullopt;
}

}  // namespace ibscope
