#include "metrics/text_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

namespace ibscope::metrics {
namespace {

constexpr size_t kPieceBytes = 65536;
constexpr size_t kLongestValue = 48;

char* put(char* out, std::string_view text) {
  return std::copy(text.begin(), text.end(), out);
}

char* put_value(char* out, const Value& value) {
  if (const auto* integer = std::get_if<Integer>(&value.number)) {
    // 128-bit division is slow, and almost never needed.
    return *integer <= std::numeric_limits<uint64_t>::max()
               ? std::to_chars(out, out + kLongestValue, static_cast<uint64_t>(*integer)).ptr
               : fmt::format_to(out, "{}", *integer);
  }
  const double real = std::get<double>(value.number);
  if (std::isfinite(real)) {
    return std::to_chars(out, out + kLongestValue, real).ptr;
  }
  const char* infinity = real > 0 ? "+Inf" : "-Inf";
  return put(out, std::isnan(real) ? "NaN" : infinity);
}

std::string header_of(const Family& family) {
  constexpr std::array kTypeNames{"counter", "gauge", "untyped"};
  std::string header = "# HELP " + family.name + ' ';
  for (const char c : family.help) {
    if (c == '\\' || c == '\n') {
      header += '\\';
    }
    header += c == '\n' ? 'n' : c;
  }
  return header + "\n# TYPE " + family.name + ' ' + kTypeNames.at(static_cast<size_t>(family.type)) + '\n';
}

// Calls visit(labels, more labels, value) for each series of the run, until that returns false.
template <typename Visit>
bool for_each_series(const Family& family, size_t run, Shard shard, Visit visit) {
  if (run == 0) {
    return std::all_of(family.samples.begin(), family.samples.end(), [&](const Sample& sample) {
      return !shard.holds(sample.labels.subject()) || visit(sample.labels.text(), {}, sample.value);
    });
  }
  const Column& column = family.columns[run - 1];
  for (size_t row = 0; row < column.rows->size(); ++row) {
    const Labels& labels = (*column.rows)[row];
    const std::optional<Value> value = shard.holds(labels.subject()) ? column.value_at(row) : std::nullopt;
    if (value && !(column.labels_at ? visit(labels.text(), column.labels_at(row).text(), *value)
                                    : visit(labels.text(), column.shared_labels.text(), *value))) {
      return false;
    }
  }
  return true;
}

bool has_series_before(const Family& family, size_t end_run, Shard shard) {
  for (size_t run = 0; run < end_run; ++run) {
    if (!for_each_series(family, run, shard,
                         [](std::string_view, std::string_view, Value) { return false; })) {
      return true;
    }
  }
  return false;
}

class TextWriter {
 public:
  explicit TextWriter(const Sink& sink) : sink_(sink) {}

  bool write(const Family& family, Shard shard, size_t first_run, size_t end_run) {
    std::string header = has_series_before(family, first_run, shard) ? "" : header_of(family);
    const auto write_series = [&](std::string_view labels, std::string_view more, const Value& value) {
      char* out =
          room_for(header.size() + family.name.size() + labels.size() + more.size() + kLongestValue + 5);
      out = put(put(out, header), family.name);
      header.clear();
      if (!labels.empty() || !more.empty()) {
        *out++ = '{';
        out = put(out, labels);
        if (!labels.empty() && !more.empty()) {
          *out++ = ',';
        }
        out = put(out, more);
        *out++ = '}';
      }
      *out++ = ' ';
      out = put_value(out, value);
      *out++ = '\n';
      used_ = static_cast<size_t>(out - buffer_.data());
      return used_ < kPieceBytes || flush();
    };
    for (size_t run = first_run; run < end_run; ++run) {
      if (!for_each_series(family, run, shard, write_series)) {
        return false;
      }
    }
    return true;
  }

  bool flush() {
    const size_t size = std::exchange(used_, 0);
    return size == 0 || sink_({buffer_.data(), size});
  }

 private:
  char* room_for(size_t bytes) {
    if (used_ + bytes > buffer_.size()) {
      buffer_.resize(std::max(used_ + bytes, std::min(2 * buffer_.size(), kPieceBytes + 1024)));
    }
    return buffer_.data() + used_;
  }

  const Sink& sink_;
  std::string buffer_;
  size_t used_ = 0;
};

}  // namespace

std::vector<Slice> cut_into_slices(const Snapshot& snapshot, size_t least_rows) {
  std::vector<Slice> slices{{}};
  size_t run = 0;
  size_t rows = 0;
  const auto add_run = [&](size_t its_rows) {
    if (rows >= least_rows && its_rows > 0) {
      slices.back().end_run = run;
      slices.push_back({.first_run = run});
      rows = 0;
    }
    ++run;
    rows += its_rows;
  };
  for (const Family& family : snapshot.families()) {
    add_run(family.samples.size());
    for (const Column& column : family.columns) {
      add_run(column.rows->size());
    }
  }
  return slices;
}

bool write_text(const Snapshot& snapshot, const Sink& sink, Shard shard, Slice slice) {
  TextWriter writer(sink);
  size_t start = 0;
  for (const Family& family : snapshot.families()) {
    const size_t end = start + 1 + family.columns.size();
    if (slice.first_run < end && start < slice.end_run &&
        !writer.write(family, family.in_every_shard ? Shard() : shard,
                      std::max(slice.first_run, start) - start, std::min(slice.end_run, end) - start)) {
      return false;
    }
    start = end;
  }
  return writer.flush();
}

}  // namespace ibscope::metrics
