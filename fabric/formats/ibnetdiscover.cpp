#include "fabric/formats/ibnetdiscover.h"

#include <algorithm>
#include <bitset>
#include <unordered_map>

#include "fabric/formats/line_reader.h"

namespace ibscope {
namespace {

constexpr std::string_view kSaveAgain = "save it again with 'ibnetdiscover > FILE'";

// One end of a link: "[3]", then "[ext 7]" with --grouping or a label such as "(1/2/1)" from ibdiagnet, then
// "(port GUID)" unless it is on a switch.
struct SavedEnd {
  uint64_t number = 0;
  std::optional<std::string_view> port_guid = {};
};

std::optional<SavedEnd> take_saved_end(std::string_view& text) {
  const std::optional<uint64_t> number = parse_unsigned(take_enclosed(text, '[', ']').value_or(""));
  if (!number) {
    return std::nullopt;
  }
  if (text.starts_with("[ext")) {
    take_enclosed(text, '[', ']');
  }
  SavedEnd end{.number = *number};
  while (const std::optional<std::string_view> inside = take_enclosed(text, '(', ')')) {
    if (inside->find('/') == std::string_view::npos) {
      end.port_guid = inside;
    }
  }
  return end;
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

// A tab follows the word, but terminals and web pages can lose it.
std::optional<NodeKind> take_heading_word(std::string_view& text) {
  if (take_prefix(text, "Switch")) {
    return NodeKind::kSwitch;
  }
  if (take_prefix(text, "Ca") || take_prefix(text, "Hca")) {
    return NodeKind::kAdapter;
  }
  return take_prefix(text, "Rt") ? std::optional(NodeKind::kRouter) : std::nullopt;
}

// Lines of no known form, such as prompts, warnings and chassis headings, are skipped. That loses nothing
// unnoticed, because every link has to be listed from both of its ends.
class IbnetdiscoverReader {
 public:
  IbnetdiscoverReader(std::string_view text, std::string_view file_name) : lines_(text, file_name) {}

  std::optional<Topology> read() {
    while (lines_.next()) {
      // Every line that matters has one of these two, and a search for them is quicker than for a prefix.
      const bool known = lines_.line().find_first_of("\"=") != std::string_view::npos &&
                         lines_.read_past_prefix([this](std::string_view text) {
                           return read_link(text) || read_heading(text) || read_setting(text);
                         });
      if (!known) {
        refuse_end_of_wrapped_line();
        if (!nodes_.empty() && first_bad_link_line_ == 0 && lines_.line().starts_with('[')) {
          first_bad_link_line_ = lines_.number();
        }
      }
    }
    if (ports_.empty()) {
      if (first_bad_link_line_ != 0) {
        fail_as_cut_off(first_bad_link_line_);
      }
      return std::nullopt;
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

  static uint8_t find_lmc(std::string_view words) {
    constexpr uint64_t kHighestLmc = 7;
    while (!words.empty()) {
      if (take_word(words) == "lmc") {
        const uint64_t lmc = parse_unsigned(take_word(words)).value_or(0);
        return static_cast<uint8_t>(lmc <= kHighestLmc ? lmc : 0);
      }
    }
    return 0;
  }

  bool read_setting(std::string_view rest) {
    const std::string_view setting = rest.substr(0, rest.find_first_of(" \t#"));
    std::string_view value = setting.substr(setting.find('=') + 1);
    if (setting.starts_with("vendid=")) {
      preamble_.vendor_id = checked<uint32_t>(parse_decimal_or_hex(value), value, "a vendor id");
    } else if (setting.starts_with("devid=")) {
      preamble_.device_id = checked<uint16_t>(parse_decimal_or_hex(value), value, "a device id");
    } else if (setting.starts_with("switchguid=")) {
      value.remove_prefix(std::min(value.find('('), value.size()));
      preamble_.switch_port_guid = read_port_guid(take_enclosed(value, '(', ')').value_or("0"));
    } else {
      return false;
    }
    return true;
  }

  // A wrapped link line would be read without its rate, and perhaps with only a part of its LID.
  void refuse_end_of_wrapped_line() const {
    if (!port_lines_.empty() && port_lines_.back() + 1 == lines_.number() && !ports_.back().rate &&
        find_saved_rate(fmt::format("{0}{1} {1}", end_of_link_line_, lines_.line()))) {
      lines_.fail_at(port_lines_.back(), fmt::format("the line is wrapped onto the next; {}", kSaveAgain));
    }
  }

  SavedComment read_comment(std::string_view text) const {
    const SavedComment comment = split_saved_comment(text);
    if (!comment.description &&
        (comment.before.starts_with('"') || comment.before.find(" \"") != std::string_view::npos)) {
      fail_as_cut_off(lines_.number());
    }
    return comment;
  }

  // Switch 36 "S-0002c903007b78b0" # "leaf-1" enhanced port 0 lid 19 lmc 0
  bool read_heading(std::string_view rest) {
    const std::optional<NodeKind> kind = take_heading_word(rest);
    const std::string_view port_count = rest.substr(0, rest.find_first_not_of("0123456789"));
    take_prefix(rest, port_count);
    if (!kind || port_count.empty() || !rest.starts_with('"')) {
      return false;
    }
    Node node{.guid = take_node_id(rest),
              .kind = *kind,
              .vendor_id = preamble_.vendor_id,
              .device_id = preamble_.device_id,
              .port_count = checked<uint8_t>(parse_unsigned(port_count), port_count, "a number of ports")};
    describe(node, read_comment(rest));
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
  bool read_link(std::string_view rest) {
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
    const SavedComment comment = read_comment(rest);
    ports_.push_back({
        .id = {node.guid, number},
        .port_guid = node.is_switch() ? switch_port_guid_ : read_port_guid(near->port_guid.value_or("0")),
        .lid = node.is_switch() ? node.lid : find_lid(comment.before),
        .link = LinkStatus::kUp,
        .state = PortState::kActive,
        .peer = PortId{peer_guid, checked<uint8_t>(far->number, std::to_string(far->number), "a port")},
        .rate = find_saved_rate(comment.after),
        .lmc = node.is_switch() ? uint8_t{0} : find_lmc(comment.before),
    });
    port_lines_.push_back(lines_.number());
    end_of_link_line_ = rest.substr(rest.find_last_of(" \t") + 1);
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
    lines_.fail_at(line, fmt::format("the line is cut off, wrapped or damaged; {}", kSaveAgain));
  }

  LineReader lines_;
  std::vector<Node> nodes_;
  std::vector<Port> ports_;
  std::unordered_map<Guid, size_t> node_lines_;
  std::vector<size_t> port_lines_;
  size_t unterminated_line_ = 0;
  size_t first_bad_link_line_ = 0;
  std::string end_of_link_line_;
  Preamble preamble_;
  // These two belong to the node being read.
  Guid switch_port_guid_ = 0;
  std::bitset<256> listed_ports_;
};

}  // namespace

std::optional<Topology> parse_ibnetdiscover(std::string_view text, std::string_view file_name) {
  return IbnetdiscoverReader(text, file_name).read();
}

}  // namespace ibscope
