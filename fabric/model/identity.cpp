#include "fabric/model/identity.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/text.h"

namespace ibscope {
namespace {

constexpr std::array<std::string_view, 4> kNodeKindNames{"switch", "adapter", "router", "aggregation"};
constexpr uint16_t kAggregationNodeDeviceId = 0xcf09;

// Firmware and drivers start their descriptions with these. Host names are rarely spelled so.
constexpr std::array<std::string_view, 12> kVendorWords{"Cisco",       "Intel",  "Mellanox", "NVIDIA",
                                                        "Obsidian",    "QLogic", "Qlogic",   "SUN",
                                                        "SilverStorm", "Sun",    "Topspin",  "Voltaire"};

bool is_prefix_and_number(std::string_view word, std::string_view prefix) {
  return word.starts_with(prefix) && parse_unsigned(word.substr(prefix.size()));
}

// Whether this is what a host puts after its own name, such as "HCA-1" or "mlx5_0".
bool is_device_word(std::string_view word) {
  constexpr std::array<std::string_view, 5> kPrefixes{"HCA-", "mlx4_", "mlx5_", "mthca", "qib"};
  return std::any_of(kPrefixes.begin(), kPrefixes.end(),
                     [&](std::string_view prefix) { return is_prefix_and_number(word, prefix); });
}

}  // namespace

std::string format_guid(Guid guid) {
  return fmt::format("0x{:016x}", guid);
}

std::string to_string(PortId id) {
  return fmt::format("{}/{}", format_guid(id.guid), id.number);
}

std::optional<PortId> parse_port_id(std::string_view text) {
  const size_t slash = text.find('/');
  if (slash == std::string_view::npos) {
    return std::nullopt;
  }
  const std::optional<uint64_t> guid = parse_decimal_or_hex(text.substr(0, slash));
  const std::optional<uint64_t> number = parse_unsigned(text.substr(slash + 1));
  if (!guid || !number || *number > UINT8_MAX) {
    return std::nullopt;
  }
  return PortId{*guid, static_cast<uint8_t>(*number)};
}

std::string_view to_string(NodeKind kind) {
  return kNodeKindNames.at(static_cast<size_t>(kind));
}

std::optional<NodeKind> parse_node_kind(std::string_view name) {
  for (size_t index = 0; index < kNodeKindNames.size(); ++index) {
    if (kNodeKindNames.at(index) == name) {
      return static_cast<NodeKind>(index);
    }
  }
  return std::nullopt;
}

NodeKind adapter_or_aggregation(uint32_t vendor_id, uint16_t device_id, std::string_view description) {
  const bool aggregates = (vendor_id == kMellanoxVendorId && device_id == kAggregationNodeDeviceId) ||
                          description == "Mellanox Technologies Aggregation Node";
  return aggregates ? NodeKind::kAggregation : NodeKind::kAdapter;
}

std::string clean_description(std::string_view bytes) {
  return std::string(trim(printable(bytes.substr(0, bytes.find('\0')))));
}

bool is_factory_description(std::string_view description) {
  const auto has = [&](std::string_view text) { return description.find(text) != std::string_view::npos; };
  const std::string_view first_word = description.substr(0, description.find_first_of(" ."));
  const std::string_view rest = description.substr(first_word.size());
  const bool host_has_no_name = description.empty() || first_word == "localhost" || first_word == "(none)" ||
                                description.starts_with("HCA-") || is_device_word(description);
  const bool part_number =
      is_prefix_and_number(first_word, "MT") && (has("Connect") || has("BlueField") || has("Infini"));
  const bool vendor_first =
      rest.starts_with(' ') && !is_device_word(rest.substr(1)) &&
      std::find(kVendorWords.begin(), kVendorWords.end(), first_word) != kVendorWords.end();
  const bool vendor_later =
      description.ends_with("Mellanox Technologies") ||
      (has(" Voltaire") && (first_word.starts_with("ISR") || first_word.starts_with("SW-")));
  // A managed Mellanox switch calls itself "switch-" and the end of its MAC address.
  constexpr std::string_view kUnnamedSwitch = "MF0;switch-";
  const bool unnamed_switch =
      description.starts_with(kUnnamedSwitch) && description.find(':') == kUnnamedSwitch.size() + 6 &&
      description.find_first_not_of("0123456789abcdef", kUnnamedSwitch.size()) == description.find(':');
  return host_has_no_name || part_number || vendor_first || vendor_later || unnamed_switch;
}

}  // namespace ibscope
