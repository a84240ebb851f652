#include "fabric/state/saved_state.h"

#include <fmt/core.h>

#include <exception>
#include <limits>
#include <nlohmann/json.hpp>

#include "support/text.h"

namespace ibscope {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kFormatName = "ibscope-state";
// Year 2200: later times would overflow the clock.
constexpr uint64_t kLatestUnixTime = 7'258'118'400;

template <typename T>
T required(std::optional<T> value, std::string_view what) {
  if (!value) {
    throw Error(fmt::format("bad {}", what));
  }
  return *value;
}

template <typename T>
T whole_number(const Json& json, uint64_t maximum = std::numeric_limits<T>::max()) {
  if (!json.is_number_unsigned() || json.get<uint64_t>() > maximum) {
    throw Error("a number is missing or out of range");
  }
  return static_cast<T>(json.get<uint64_t>());
}

double non_negative(const Json& json) {
  const auto number = json.get<double>();
  return required(number >= 0 ? std::optional(number) : std::nullopt, "number of seconds");
}

const std::string& string_in(const Json& json) {
  return json.get_ref<const std::string&>();
}

const Json::array_t& array_in(const Json& json) {
  return json.get_ref<const Json::array_t&>();
}

Json time_to_json(std::optional<WallTime> time) {
  return time ? Json(std::max<std::time_t>(0, std::chrono::system_clock::to_time_t(*time))) : Json();
}

std::optional<WallTime> time_from_json(const Json& json) {
  if (json.is_null()) {
    return std::nullopt;
  }
  return std::chrono::system_clock::from_time_t(whole_number<std::time_t>(json, kLatestUnixTime));
}

template <typename T>
Json text_or_null(const std::optional<T>& value) {
  return value ? Json(to_string(*value)) : Json();
}

// Ports are arrays rather than objects, because there may be 250,000 of them.
Json port_to_json(const Port& port) {
  return Json::array({port.id.number, format_guid(port.port_guid), port.lid, port.link == LinkStatus::kDown,
                      text_or_null(port.peer), text_or_null(port.rate), time_to_json(port.missing_since)});
}

Port port_from_json(Guid guid, const Json& json) {
  Port port{.id = {guid, whole_number<uint8_t>(json.at(0))},
            .port_guid = required(parse_decimal_or_hex(string_in(json.at(1))), "port GUID"),
            .lid = whole_number<Lid>(json.at(2)),
            .link = json.at(3).get<bool>() ? LinkStatus::kDown : LinkStatus::kUnseen,
            .missing_since = time_from_json(json.at(6))};
  if (!json.at(4).is_null()) {
    port.peer = required(parse_port_id(string_in(json.at(4))), "peer");
  }
  if (!json.at(5).is_null()) {
    port.rate = required(parse_link_rate(string_in(json.at(5))), "link rate");
  }
  return port;
}

// Takes the nodes out of the document as they are parsed: a tree of them all would take many times the
// memory.
class NodeTaker {
 public:
  bool keeps(int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth == 1 && event == Json::parse_event_t::key) {
      in_nodes_ = parsed == "nodes";
    }
    if (!in_nodes_ || depth != 2 || event != Json::parse_event_t::object_end) {
      return true;
    }
    try {
      add(parsed);
    } catch (const std::exception&) {
      // A newer version may write nodes differently, and must not be taken for damaged.
      first_failure_ = first_failure_ ? first_failure_ : std::current_exception();
    }
    return false;
  }

  // `rest` is what the parser kept of the "nodes" array: anything in it was not a node.
  Topology finish(const Json& rest) {
    if (first_failure_) {
      std::rethrow_exception(first_failure_);
    }
    if (!array_in(rest).empty()) {
      throw Error("bad node");
    }
    return {std::move(nodes_), std::move(ports_)};
  }

 private:
  void add(const Json& entry) {
    nodes_.push_back({.guid = required(parse_decimal_or_hex(string_in(entry.at("guid"))), "node GUID"),
                      .kind = required(parse_node_kind(string_in(entry.at("kind"))), "node kind"),
                      .vendor_id = whole_number<uint32_t>(entry.at("vendor_id")),
                      .device_id = whole_number<uint16_t>(entry.at("device_id")),
                      .port_count = whole_number<uint8_t>(entry.at("port_count")),
                      .description = clean_description(string_in(entry.at("description"))),
                      .lid = whole_number<Lid>(entry.at("lid")),
                      .presence = Presence::kUnseen,
                      .missing_since = time_from_json(entry.at("missing_since"))});
    for (const Json& port : array_in(entry.at("ports"))) {
      ports_.push_back(port_from_json(nodes_.back().guid, port));
    }
  }

  bool in_nodes_ = false;
  std::vector<Node> nodes_;
  std::vector<Port> ports_;
  std::exception_ptr first_failure_;
};

SavedCounters counters_from_json(const Json& json) {
  SavedCounters saved;
  for (const Json& count : array_in(json.at("counts"))) {
    saved.counts.push_back({string_in(count.at(0)), string_in(count.at(1)),
                            whole_number<uint64_t>(count.at(2)), whole_number<uint64_t>(count.at(3))});
  }
  for (const Json& base : array_in(json.at("wait_bases"))) {
    saved.wait_bases.push_back({string_in(base.at(0)), whole_number<uint64_t>(base.at(1)),
                                non_negative(base.at(2)), non_negative(base.at(3))});
  }
  return saved;
}

std::string compact(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// Arrays are rendered an element at a time, one to a line: a document tree of the whole would take many times
// the memory.
void append_element(std::string& elements, const Json& element) {
  elements += elements.empty() ? "\n" : ",\n";
  elements += compact(element);
}

std::string render_counters(const SavedCounters& saved) {
  std::string counts;
  for (const SavedCounters::Count& count : saved.counts) {
    append_element(counts, Json::array({count.port, count.counter, count.carried_over, count.last}));
  }
  std::string bases;
  for (const SavedCounters::WaitBase& base : saved.wait_bases) {
    append_element(bases, Json::array({base.port, base.ticks, base.seconds, base.seconds_per_tick}));
  }
  return fmt::format(R"({{"counts":[{}],"wait_bases":[{}]}})", counts, bases);
}

}  // namespace

SavedState parse_state(std::string_view text) {
  try {
    NodeTaker nodes;
    const Json json = Json::parse(text, [&nodes](int depth, Json::parse_event_t event, const Json& parsed) {
      return nodes.keeps(depth, event, parsed);
    });
    if (string_in(json.at("format")) != kFormatName) {
      throw Error("not a state file");
    }
    const auto version = whole_number<uint64_t>(json.at("version"));
    if (version > kStateVersion) {
      throw NewerStateError(
          fmt::format("format version {} is newer than this ibscope's {}", version, kStateVersion));
    }
    if (version != kStateVersion) {
      throw Error("bad version");
    }
    SavedState state{.topology = nodes.finish(json.at("nodes")), .counters = {}};
    for (const auto& [collector, saved] : json.at("ledgers").get_ref<const Json::object_t&>()) {
      state.counters[collector] = counters_from_json(saved);
    }
    return state;
  } catch (const Json::parse_error& error) {
    throw Error(fmt::format("not valid JSON at byte {}", error.byte));
  } catch (const Json::exception&) {
    throw Error("a field is missing or of the wrong type");
  }
}

std::string render_topology(const Topology& topology) {
  std::string nodes;
  for (size_t index = 0; index < topology.nodes().size(); ++index) {
    const Node& node = topology.nodes()[index];
    Json ports = Json::array();
    for (const Port& port : topology.ports_of(index)) {
      if (port.link != LinkStatus::kNone) {
        ports.push_back(port_to_json(port));
      }
    }
    append_element(nodes, {{"guid", format_guid(node.guid)},
                           {"kind", to_string(node.kind)},
                           {"vendor_id", node.vendor_id},
                           {"device_id", node.device_id},
                           {"port_count", node.port_count},
                           {"description", node.description},
                           {"lid", node.lid},
                           {"missing_since", time_to_json(node.missing_since)},
                           {"ports", std::move(ports)}});
  }
  return nodes;
}

std::string render_state(std::string_view rendered_topology,
                         const std::map<std::string, SavedCounters>& counters) {
  std::string members;
  for (const auto& [collector, saved] : counters) {
    members +=
        fmt::format("{}\n{}:{}", members.empty() ? "" : ",", compact(collector), render_counters(saved));
  }
  std::string text = fmt::format("{{\"format\":\"{}\",\"version\":{},\n\"ledgers\":{{{}}},\n\"nodes\":[",
                                 kFormatName, kStateVersion, members);
  constexpr std::string_view kEnd = "]}\n";
  text.reserve(text.size() + rendered_topology.size() + kEnd.size());
  text += rendered_topology;
  text += kEnd;
  return text;
}

}  // namespace ibscope
