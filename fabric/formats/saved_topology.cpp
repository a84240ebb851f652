#include "fabric/formats/saved_topology.h"

#include <bitset>
#include <unordered_map>

#include "fabric/formats/line_reader.h"
#include "support/file.h"

namespace ibscope {
namespace {

constexpr size_t kLargestSavedTopology = size_t{256} << 20;
constexpr std::string_view kSaveAgain = "save it again with 'ibnetdiscover > FILE'";

// Removes a leading "[...]" or the like from `text`, and gives what was inside.
std::optional<std::string_view> take_enclosed(std::string_view& text, char open, char close) {
  text = trim(text);
  const size_t end = text.starts_with(open) ? text.find(close, 1) : std::string_view::npos;
  if (end == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view inside = text.substr(1, end - 1);
  text = trim(text.substr(end + 1));
  return inside;
}

// One end of a link: "[3]", then "[ext 7]" with --grouping, then "(port GUID)" unless it is on a switch.
struct SavedEnd {
  uint64_t number = 0;
  std::optional<std::string_view> port_guid;
};

std::optional<SavedEnd> take_saved_end(std::string_view& text) {
  const std::optional<uint64_t> number = parse_unsigned(take_enclosed(text, '[', ']').value_or(""));
  if (!number) {
    return std::nullopt;
  }
  take_enclosed(text, '[', ']');
  return SavedEnd{*number, take_enclosed(text, '(', ')')};
}

// The comment that ends a line. Descriptions are not escaped, so one runs from the first quote to the last.
struct SavedComment {
  std::string_view before;
  std::optional<std::string_view> description;
  std::string_view after;
};

SavedComment split_saved_comment(std::string_view text) {
  text = trim(text.substr(text.starts_with('#') ? 1 : 0));
  const size_t first = text.find('"');
  const size_t last = text.rfind('"');
  if (first == last) {
    return {text, std::nullopt, text};
  }
  return {text.substr(0, first), text.substr(first + 1, last - first - 1), text.substr(last + 1)};
}

std::optional<LinkRate> find_saved_rate(std::string_view words) {
  while (!words.empty()) {
    if (const std::optional<LinkRate> rate = parse_link_rate(take_word(words))) {
      return rate;
    }
  }
  return std::nullopt;
}

std::optional<NodeKind> kind_of_heading(std::string_view word) {
  if (word == "Switch") {
    return NodeKind::kSwitch;
  }
  if (word == "Ca" || word == "Hca") {
    return NodeKind::kAdapter;
  }
  return word == "Rt" ? std::optional(NodeKind::kRouter) : std::nullopt;
}

// Lines of no known form, such as prompts, warnings and chassis headings, are skipped. That loses nothing
// unnoticed, because every link has to be listed from both of its ends.
class SavedTopologyReader {
 public:
  SavedTopologyReader(std::string_view text, std::string_view file_name) : lines_(text, file_name) {}

  Topology read() {
    while (lines_.next()) {
      if (!read_link() && !read_heading()) {
        read_setting();
      }
    }
    if (ports_.empty()) {
      lines_.fail(fmt::format("the file has no links in it; {}, without --list or --ports", kSaveAgain));
    }
    Topology topology(std::move(nodes_), ports_);
    for (size_t index = 0; index < ports_.size(); ++index) {
      check_other_end(topology, ports_[index], port_lines_[index]);
    }
    return topology;
  }

 private:
  // What the lines above a node's heading say about it.
  struct Preamble {
    uint32_t vendor_id = 0;
    uint16_t device_id = 0;
    Guid switch_port_guid = 0;
  };

  template <typename T>
  T checked(std::optional<uint64_t> value, std::string_view text, std::string_view what) const {
    if (!value || *value != static_cast<T>(*value)) {
      lines_.fail(fmt::format("{} is not {}; correct it, or {}", excerpt(text), what, kSaveAgain));
    }
    return static_cast<T>(*value);
  }

  Guid read_port_guid(std::string_view digits) const {
    return checked<Guid>(parse_unsigned(digits, 16), digits, "a port GUID");
  }

  Guid take_node_id(std::string_view& text) const {
    const std::optional<std::string_view> id = take_enclosed(text, '"', '"');
    if (!id) {
      fail_as_cut_off(lines_.number());
    }
    const bool prefixed = id->size() > 2 && (*id)[1] == '-';
    return checked<Guid>(prefixed ? parse_unsigned(id->substr(2), 16) : std::nullopt, *id,
                         "a node id such as S-0002c903007b78b0");
  }

  Lid find_lid(std::string_view words) const {
    while (!words.empty()) {
      if (take_word(words) == "lid") {
        const std::string_view digits = take_word(words);
        return checked<Lid>(parse_decimal_or_hex(digits), digits, "a LID");
      }
    }
    return 0;
  }

  void read_setting() {
    std::string_view rest = lines_.line();
    const std::string_view setting = take_word(rest);
    std::string_view value = setting.substr(setting.find('=') + 1);
    if (setting.starts_with("vendid=")) {
      preamble_.vendor_id = checked<uint32_t>(parse_decimal_or_hex(value), value, "a vendor id");
    } else if (setting.starts_with("devid=")) {
      preamble_.device_id = checked<uint16_t>(parse_decimal_or_hex(value), value, "a device id");
    } else if (setting.starts_with("switchguid=")) {
      value.remove_prefix(std::min(value.find('('), value.size()));
      preamble_.switch_port_guid = read_port_guid(take_enclosed(value, '(', ')').value_or("0"));
    }
  }

  // Switch 36 "S-0002c903007b78b0" # "leaf-1" enhanced port 0 lid 19 lmc 0
  bool read_heading() {
    std::string_view rest = lines_.line();
    const std::optional<NodeKind> kind = kind_of_heading(take_word(rest));
    const std::string_view port_count = take_word(rest);
    if (!kind || !rest.starts_with('"')) {
      return false;
    }
    Node node{.guid = take_node_id(rest),
              .kind = *kind,
              .vendor_id = preamble_.vendor_id,
              .device_id = preamble_.device_id,
              .port_count = checked<uint8_t>(parse_unsigned(port_count), port_count, "a number of ports")};
    describe(node, split_saved_comment(rest));
    if (const auto [first, added] = node_lines_.emplace(node.guid, lines_.number()); !added) {
      lines_.fail(fmt::format("node {} is already on line {}; keep one ibnetdiscover output in the file",
                              format_guid(node.guid), first->second));
    }
    switch_port_guid_ = preamble_.switch_port_guid != 0 ? preamble_.switch_port_guid : node.guid;
    preamble_ = {};
    listed_ports_.reset();
    nodes_.push_back(std::move(node));
    return true;
  }

  void describe(Node& node, SavedComment comment) const {
    if (!comment.description) {
      // The earliest versions put no quotes around it.
      const size_t end = std::min(comment.before.rfind("port 0 lid"), comment.before.size());
      comment.description = comment.before.substr(0, end);
      comment.after = comment.before.substr(end);
    }
    node.description = clean_description(*comment.description);
    node.name = node.description;
    if (node.is_switch()) {
      node.lid = find_lid(comment.after);
    } else if (node.kind == NodeKind::kAdapter) {
      node.kind = adapter_or_aggregation(node.vendor_id, node.device_id, node.description);
    }
  }

  // On a switch:  [3] "H-e41d2d03005cf34c"[1](e41d2d03005cf34d) # "node-1 HCA-1" lid 3 4xFDR
  // Elsewhere:    [1](e41d2d03005cf34d) "S-0002c903007b78b0"[3] # lid 3 lmc 0 "leaf-1" lid 19 4xFDR
  bool read_link() {
    std::string_view rest = lines_.line();
    const std::optional<SavedEnd> near = take_saved_end(rest);
    if (!near || !rest.starts_with('"')) {
      return false;
    }
    const Guid peer_guid = take_node_id(rest);
    const std::optional<SavedEnd> far = take_saved_end(rest);
    if (!far) {
      fail_as_cut_off(lines_.number());
    }
    const uint8_t number = claim_port(near->number);
    const Node& node = nodes_.back();
    const SavedComment comment = split_saved_comment(rest);
    ports_.push_back({
        .id = {node.guid, number},
        .port_guid = node.is_switch() ? switch_port_guid_ : read_port_guid(near->port_guid.value_or("0")),
        .lid = node.is_switch() ? node.lid : find_lid(comment.before),
        .link = LinkStatus::kUp,
        .state = PortState::kActive,
        .peer = PortId{peer_guid, checked<uint8_t>(far->number, std::to_string(far->number), "a port")},
        .rate = find_saved_rate(comment.after),
    });
    port_lines_.push_back(lines_.number());
    if (!lines_.terminated()) {
      unterminated_line_ = lines_.number();
    }
    return true;
  }

  uint8_t claim_port(uint64_t number) {
    if (nodes_.empty()) {
      lines_.fail(fmt::format(
          "a link comes before any Switch, Ca or Rt line, so the file's start is lost; {}", kSaveAgain));
    }
    const Node& node = nodes_.back();
    if (number == 0 || number > node.port_count) {
      lines_.fail(fmt::format("node {} has ports 1 to {}, and no port {}; correct it, or {}",
                              format_guid(node.guid), node.port_count, number, kSaveAgain));
    }
    if (listed_ports_.test(number)) {
      lines_.fail(fmt::format("port {} of node {} is listed twice; remove one, or {}", number,
                              format_guid(node.guid), kSaveAgain));
    }
    listed_ports_.set(number);
    return static_cast<uint8_t>(number);
  }

  void check_other_end(const Topology& topology, const Port& port, size_t line) const {
    const std::optional<size_t> found = topology.find_port(*port.peer);
    if (!found) {
      lines_.fail_at(line, fmt::format("the link's other end, {}, is not listed, so the file is cut off or "
                                       "was edited at one end only; {}",
                                       to_string(*port.peer), kSaveAgain));
    }
    const Port& other = topology.ports()[*found];
    if (other.peer != port.id) {
      lines_.fail_at(line, fmt::format("the link's other end, {}, is listed with another peer; make both "
                                       "ends agree, or {}",
                                       to_string(other.id), kSaveAgain));
    }
    // The rate comes last, so it shows whether a last line with no newline is whole.
    if (line == unterminated_line_ && port.rate != other.rate) {
      fail_as_cut_off(line);
    }
  }

  [[noreturn]] void fail_as_cut_off(size_t line) const {
    lines_.fail_at(line, fmt::format("the line is cut off or damaged; {}", kSaveAgain));
  }

  LineReader lines_;
  std::vector<Node> nodes_;
  std::vector<Port> ports_;
  std::unordered_map<Guid, size_t> node_lines_;
  std::vector<size_t> port_lines_;
  size_t unterminated_line_ = 0;
  Preamble preamble_;
  // These two belong to the node being read.
  Guid switch_port_guid_ = 0;
  std::bitset<256> listed_ports_;
};

}  // namespace

Topology parse_saved_topology(std::string_view text, std::string_view file_name) {
  return SavedTopologyReader(text, file_name).read();
}

Topology load_saved_topology(const std::string& path) {
  return parse_saved_topology(read_text_file(path, kLargestSavedTopology), path);
}

}  // namespace ibscope
