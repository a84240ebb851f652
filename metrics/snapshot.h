#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "metrics/labels.h"

namespace ibscope::metrics {

enum class Type { kCounter, kGauge, kUntyped };

struct Metric {
  std::string_view name;
  Type type;
  std::string_view help;
  bool in_every_shard = false;
};

// Wide enough for a 64-bit count times its unit.
__extension__ using Integer = unsigned __int128;

// Integers stay exact in the output.
struct Value {
  template <std::integral T>
  Value(T integer) {
    if constexpr (std::is_signed_v<T>) {
      if (integer < 0) {
        number = static_cast<double>(integer);
        return;
      }
    }
    number = static_cast<Integer>(integer);
  }
  Value(Integer integer) : number(integer) {}
  Value(double real) : number(real) {}

  std::variant<Integer, double> number;
};

struct Sample {
  Labels labels;
  Value value;
};

// Gives a row's value, if it has one. It runs during scrapes, on any thread, so it must own what it reads,
// and that must not change.
using ValueAt = std::function<std::optional<Value>(size_t row)>;

// One series for each row that has a value.
struct Column {
  std::shared_ptr<const LabelRows> rows;
  Labels shared_labels = {};
  ValueAt value_at;
  // If set, this replaces `shared_labels`. It is for labels that differ from row to row and would be too many
  // to keep rendered.
  std::function<Labels(size_t row)> labels_at = {};
};

struct Family {
  std::string name;
  Type type;
  std::string help;
  bool in_every_shard = false;
  std::vector<Sample> samples = {};
  std::vector<Column> columns = {};
};

// What one run of a collector found. A metric belongs to one collector.
class Snapshot {
 public:
  void add(const Metric& metric, Labels labels, Value value);
  // Adds a series for each row, such as each port, without copying labels or values.
  void add(const Metric& metric, Column column);

  const std::vector<Family>& families() const { return families_; }

 private:
  Family& family(const Metric& metric);

  std::vector<Family> families_;
};

}  // namespace ibscope::metrics
