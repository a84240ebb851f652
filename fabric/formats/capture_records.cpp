#include "fabric/formats/capture_records.h"

#include <fmt/format.h>

#include "fabric/recording/recorder.h"
#include "support/error.h"
#include "support/text.h"

namespace ibscope {
namespace {

using Record = nlohmann::json;

// Indexed by ReplyKind and FileOrigin::Kind.
constexpr std::array<std::string_view, 4> kRecordedOutcomes{"ok", "unsupported", "rejected", "busy"};
constexpr std::array<std::string_view, 2> kRecordedOrigins{"capture", "ibdiagnet"};

constexpr uint64_t kLongestRecordingNanoseconds = uint64_t{7} * 24 * 3600 * 1'000'000'000;
constexpr uint64_t kLatestUnixMilliseconds = 7'000'000'000'000;
constexpr size_t kLongestRecordedText = 4096;

template <typename Range>
std::string hex_without_last_zeros(const Range& bytes) {
  const auto* first = reinterpret_cast<const uint8_t*>(bytes.data());
  const auto* last = first + bytes.size();
  while (last != first && last[-1] == 0) {
    --last;
  }
  return fmt::format("{:02x}", fmt::join(first, last, ""));
}

Record reply_record(std::string_view kind, const RecordedReply& reply) {
  return Record::array({kind, spec_of(reply.mad_class).number, reply.lid, reply.attribute, reply.modifier,
                        hex_without_last_zeros(reply.payload),
                        kRecordedOutcomes.at(static_cast<size_t>(reply.kind)), reply.time.count(),
                        hex_without_last_zeros(reply.data)});
}

// Reads the fields of a record in order.
class RecordFields {
 public:
  explicit RecordFields(const Record& record) : record_(record) {}

  bool has_more() const { return next_ < record_.size(); }
  bool skips_null() { return record_.at(next_).is_null() && ++next_ > 0; }
  bool flag() { return record_.at(next_++).get<bool>(); }

  template <typename T>
  T number(uint64_t most = std::numeric_limits<T>::max()) {
    const Record& field = record_.at(next_++);
    if (!field.is_number_unsigned() || field.get<uint64_t>() > most) {
      throw Error("a number is out of range");
    }
    return static_cast<T>(field.get<uint64_t>());
  }

  Duration time() { return std::chrono::nanoseconds(number<int64_t>(kLongestRecordingNanoseconds)); }

  std::string text() {
    const std::string& field = raw_text();
    if (field.size() > kLongestRecordedText) {
      throw Error("a text is too long");
    }
    return printable(field);
  }

  size_t choice(std::span<const std::string_view> names) {
    const auto found = std::find(names.begin(), names.end(), raw_text());
    return found != names.end() ? found - names.begin() : throw Error("a word is not known");
  }

  Guid guid() {
    const std::optional<Guid> guid = parse_decimal_or_hex(raw_text());
    return guid ? *guid : throw Error("a GUID is malformed");
  }

  // Returns how many bytes were given.
  size_t bytes_into(std::span<uint8_t> bytes) {
    const std::string_view digits = raw_text();
    if (digits.size() % 2 != 0 || digits.size() / 2 > bytes.size()) {
      throw Error("an attribute has the wrong length");
    }
    for (size_t byte = 0; byte < digits.size() / 2; ++byte) {
      const std::optional<uint64_t> value = parse_unsigned(digits.substr(2 * byte, 2), 16);
      bytes[byte] = value ? static_cast<uint8_t>(*value) : throw Error("an attribute is not hexadecimal");
    }
    return digits.size() / 2;
  }

 private:
  const std::string& raw_text() { return record_.at(next_++).get_ref<const std::string&>(); }

  const Record& record_;
  size_t next_ = 1;
};

void read_origin(RecordFields& fields, Recording& recording) {
  recording.origin.kind = static_cast<FileOrigin::Kind>(fields.choice(kRecordedOrigins));
  if (!fields.skips_null()) {
    recording.origin.taken =
        WallTime(std::chrono::milliseconds(fields.number<int64_t>(kLatestUnixMilliseconds)));
  }
  recording.origin.anonymised = fields.flag();
  recording.refuses_the_rest = fields.flag();
  recording.fabric_name = fields.text();
}

void read_own_port(RecordFields& fields, Recording& recording) {
  recording.own_port = {.device = fields.text(),
                        .number = fields.number<uint8_t>(),
                        .node_guid = fields.guid(),
                        .port_guid = fields.guid(),
                        .lid = fields.number<Lid>(),
                        .state = PortState::kActive,
                        .p_keys = {fields.flag() ? uint16_t{0x7FFF} : uint16_t{0xFFFF}},
                        .sm_lid = fields.number<Lid>()};
}

void read_node(RecordFields& fields, Recording& recording) {
  RawTopology::NodeRecord& node = recording.walk.nodes.emplace_back();
  for (SmpData* attribute : {&node.node_info, &node.description, &node.port0_info}) {
    fields.bytes_into(*attribute);
  }
}

void read_port(RecordFields& fields, Recording& recording) {
  RawTopology::PortRecord& port = recording.walk.ports.emplace_back();
  port.node_guid = fields.guid();
  port.number = fields.number<uint8_t>();
  port.port_guid = fields.guid();
  port.peer_guid = fields.guid();
  port.peer_number = fields.number<uint8_t>();
  fields.bytes_into(port.port_info);
  fields.bytes_into(port.mellanox_info);
}

void read_job(RecordFields& fields, Recording& recording) {
  JobCopy job{fields.text(), fields.text(), fields.text(), fields.text(), fields.text()};
  while (fields.has_more()) {
    job.hosts.push_back(fields.text());
  }
  recording.jobs.push_back(std::move(job));
}

RecordedReply read_reply(RecordFields& fields) {
  const auto number = fields.number<uint8_t>();
  const auto* spec = std::find_if(kMadClasses.begin(), kMadClasses.end(),
                                  [number](const MadClassSpec& known) { return known.number == number; });
  if (spec == kMadClasses.end()) {
    throw Error("a management class is not known");
  }
  RecordedReply reply{.mad_class = static_cast<MadClass>(spec - kMadClasses.begin()),
                      .lid = fields.number<Lid>(),
                      .attribute = fields.number<uint16_t>(),
                      .modifier = fields.number<uint32_t>()};
  fields.bytes_into(reply.payload);
  reply.kind = static_cast<ReplyKind>(fields.choice(kRecordedOutcomes));
  reply.time = fields.time();
  Mad data{};
  const size_t size = fields.bytes_into(std::span(data).subspan(0, kMadBytes - spec->data_offset));
  reply.data.assign(data.begin(), data.begin() + static_cast<std::ptrdiff_t>(size));
  remove_keys(reply);
  return reply;
}

void read_reply_of_run(RecordFields& fields, Recording& recording) {
  if (recording.runs.empty()) {
    throw Error("a reply comes before any run");
  }
  recording.runs.back().replies.push_back(read_reply(fields));
}

void read_unknown_counters(RecordFields& fields, Recording& recording) {
  if (recording.runs.empty()) {
    throw Error("counters come before any run");
  }
  CounterSet& unknown = recording.runs.back().unknown_counters[{fields.guid(), fields.number<uint8_t>()}];
  while (fields.has_more()) {
    const std::string name = fields.text();
    const auto* spec = std::find_if(kCounters.begin(), kCounters.end(),
                                    [&](const CounterSpec& one) { return one.ib_name == name; });
    unknown.add(spec != kCounters.end() ? spec->id : throw Error("a counter is not known"));
  }
}

Record unknown_counters_record(PortId port, CounterSet unknown) {
  Record record = Record::array({"unknown", format_guid(port.guid), port.number});
  for (const CounterSpec& spec : kCounters) {
    if (unknown.has(spec.id)) {
      record.push_back(spec.ib_name);
    }
  }
  return record;
}

void read_name(RecordFields& fields, Recording& recording) {
  const Guid guid = fields.guid();
  recording.names[guid] = fields.text();
}

void read_gap(RecordFields& fields, Recording& recording) {
  const std::string collector = fields.text();
  recording.gaps[collector] = fields.text();
}

using RecordReader = void (*)(RecordFields&, Recording&);

constexpr std::array<std::pair<std::string_view, RecordReader>, 13> kRecordReaders{{
    {"reply", read_reply_of_run},
    {"port", read_port},
    {"node", read_node},
    {"standing",
     [](RecordFields& fields, Recording& into) { into.standing_replies.push_back(read_reply(fields)); }},
    {"run",
     [](RecordFields& fields, Recording& into) {
       into.runs.push_back({fields.text(), fields.time()});
     }},
    {"unknown", read_unknown_counters},
    {"name", read_name},
    {"job", read_job},
    {"duplicate",
     [](RecordFields& fields, Recording& into) { into.walk.duplicate_guids.push_back(fields.guid()); }},
    {"flag", [](RecordFields& fields, Recording& into) { into.flags.push_back(fields.text()); }},
    {"gap", read_gap},
    {"own", read_own_port},
    {"origin", read_origin},
}};

void write_walk_records(const RawTopology& walk, const std::function<void(const Record&)>& write) {
  for (const RawTopology::NodeRecord& node : walk.nodes) {
    write(Record::array({"node", hex_without_last_zeros(node.node_info),
                         hex_without_last_zeros(node.description), hex_without_last_zeros(node.port0_info)}));
  }
  for (const RawTopology::PortRecord& port : walk.ports) {
    write(
        Record::array({"port", format_guid(port.node_guid), port.number, format_guid(port.port_guid),
                       format_guid(port.peer_guid), port.peer_number, hex_without_last_zeros(port.port_info),
                       hex_without_last_zeros(port.mellanox_info)}));
  }
  for (const Guid guid : walk.duplicate_guids) {
    write(Record::array({"duplicate", format_guid(guid)}));
  }
}

}  // namespace

void write_capture_records(const Recording& recording, const std::function<void(const Record&)>& write) {
  const FileOrigin& origin = recording.origin;
  const Record taken =
      origin.taken
          ? Record(std::chrono::floor<std::chrono::milliseconds>(origin.taken->time_since_epoch()).count())
          : Record();
  write(Record::array({"origin", kRecordedOrigins.at(static_cast<size_t>(origin.kind)), taken,
                       origin.anonymised, recording.refuses_the_rest, recording.fabric_name}));
  const LocalPort& own = recording.own_port;
  write(Record::array({"own", own.device, own.number, format_guid(own.node_guid), format_guid(own.port_guid),
                       own.lid, own.p_keys == std::vector<uint16_t>{0x7FFF}, own.sm_lid}));
  for (const std::string& flag : recording.flags) {
    write(Record::array({"flag", flag}));
  }
  for (const auto& [collector, reason] : recording.gaps) {
    write(Record::array({"gap", collector, reason}));
  }
  for (const auto& [guid, name] : recording.names) {
    write(Record::array({"name", format_guid(guid), name}));
  }
  for (const JobCopy& job : recording.jobs) {
    Record record = Record::array({"job", job.id, job.user, job.account, job.partition, job.name});
    for (const std::string& host : job.hosts) {
      record.push_back(host);
    }
    write(record);
  }
  write_walk_records(recording.walk, write);
  for (const RecordedReply& reply : recording.standing_replies) {
    write(reply_record("standing", reply));
  }
  for (const RecordedRun& run : recording.runs) {
    write(Record::array({"run", run.collector, run.started.count()}));
    for (const RecordedReply& reply : run.replies) {
      write(reply_record("reply", reply));
    }
    for (const auto& [port, unknown] : run.unknown_counters) {
      write(unknown_counters_record(port, unknown));
    }
  }
}

void read_capture_record(const Record& record, Recording& recording) {
  const auto& kind = record.at(0).get_ref<const std::string&>();
  const auto* reader = std::find_if(kRecordReaders.begin(), kRecordReaders.end(),
                                    [&](const auto& known) { return known.first == kind; });
  if (reader == kRecordReaders.end()) {
    throw Error("its kind is not known");
  }
  RecordFields fields(record);
  reader->second(fields, recording);
  if (fields.has_more()) {
    throw Error("it has too many fields");
  }
}

}  // namespace ibscope
