#include "exporter/postmortem/promql.h"

#include <fmt/core.h>

#include <algorithm>

namespace ibscope::postmortem::promql {
namespace {

constexpr size_t kLongestEncodedBatch = 2500;
// What follows a job's id in those of its parts: Slurm's 812_3 and 812+1, and PBS's 812[3].
constexpr std::string_view kPartSeparators = "_+[";

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char byte : text) {
    if (static_cast<unsigned char>(byte) < ' ') {
      literal += fmt::format("\\x{:02x}", static_cast<unsigned>(byte));
      continue;
    }
    if (byte == '"' || byte == '\\') {
      literal += '\\';
    }
    literal += byte;
  }
  return literal + '"';
}

std::string literal_pattern(std::string_view text) {
  std::string pattern;
  for (const char byte : text) {
    if (std::string_view(R"(\.+*?()|[]{}^$)").find(byte) != std::string_view::npos) {
      pattern += '\\';
    }
    pattern += byte;
  }
  return pattern;
}

std::string alternatives(const Values& values) {
  std::string pattern;
  std::string_view separator;
  for (const std::string& value : values) {
    pattern.append(separator).append(literal_pattern(value));
    separator = "|";
  }
  return pattern;
}

std::string matching(std::string_view label, std::string_view pattern) {
  return fmt::format("{}=~{}", label, string_literal(pattern));
}

std::string offset_by(Millis offset) {
  // Prometheus refuses a duration of 0.
  return offset == Millis::zero() ? "" : fmt::format(" offset {}ms", offset.count());
}

struct StepReadings {
  std::string last;
  std::string before;
};

StepReadings readings_of(std::string_view series, std::string_view labels, const Grid& grid,
                         Millis look_back) {
  const auto reading = [&](Millis earlier) {
    return fmt::format("max by(job,instance,{})(last_over_time({}[{}ms]{}))", labels, series,
                       (grid.step + look_back).count(), offset_by(shift_of(grid) + earlier));
  };
  return {reading({}), reading(grid.step)};
}

}  // namespace

std::string equal(std::string_view label, std::string_view value) {
  return fmt::format("{}={}", label, string_literal(value));
}

std::string one_of(std::string_view label, const Values& values) {
  return matching(label, alternatives(values));
}

std::string one_of_in_any_case(std::string_view label, const Values& values) {
  return matching(label, fmt::format("(?i:{})", alternatives(values)));
}

std::string job_and_its_parts(std::string_view id) {
  return matching("job_id",
                  fmt::format("{}([{}].*)?", literal_pattern(id), literal_pattern(kPartSeparators)));
}

bool is_part_of_job(std::string_view part, std::string_view id) {
  return part == id ||
         (part.starts_with(id) && kPartSeparators.find(part[id.size()]) != std::string_view::npos);
}

std::string selector(std::string_view metric, const std::vector<std::string>& matchers) {
  std::string list;
  for (const std::string& matcher : matchers) {
    list.append(list.empty() || matcher.empty() ? "" : ",").append(matcher);
  }
  return fmt::format("infiniband_{}{{{}}}", metric, list);
}

size_t encoded_size(std::string_view text) {
  const auto is_encoded = [](char byte) {
    return (byte < '0' || byte > '9') && (byte < 'a' || byte > 'z') && (byte < 'A' || byte > 'Z') &&
           byte != '_';
  };
  return text.size() + 2 * static_cast<size_t>(std::count_if(text.begin(), text.end(), is_encoded));
}

std::vector<Values> in_batches(const Values& values, size_t most) {
  std::vector<Values> batches;
  size_t size = 0;
  for (const std::string& value : values) {
    const size_t more = encoded_size(string_literal(literal_pattern(value)));
    if (batches.empty() || size + more > kLongestEncodedBatch || batches.back().size() == most) {
      batches.emplace_back();
      size = 0;
    }
    batches.back().insert(value);
    size += more;
  }
  return batches;
}

std::string samples_in(std::string_view series, Span span) {
  return fmt::format("{}[{}ms]", series, std::max(span.length(), Millis(1)).count());
}

Millis shift_of(const Grid& grid) {
  return (grid.step - grid.start.time_since_epoch() % grid.step) % grid.step;
}

std::string in_step(std::string_view series, const Grid& grid, Millis more) {
  return fmt::format("{}[{}ms]{}", series, (grid.step + more).count(), offset_by(shift_of(grid)));
}

std::string present(std::string_view series, const Grid& grid) {
  return fmt::format("(count_over_time({}) or {}{})", in_step(series, grid), series,
                     offset_by(shift_of(grid)));
}

std::string rise(std::string_view series, std::string_view labels, const Grid& grid) {
  const StepReadings readings = readings_of(series, labels, grid, kLongestBridgedGap);
  return fmt::format("({}-{}>0)", readings.last, readings.before);
}

std::string rise_or_first_count(std::string_view series, std::string_view labels, std::string_view total,
                                std::string_view total_labels, const Grid& grid) {
  const StepReadings readings = readings_of(series, labels, grid, kLongestBridgedGap);
  return fmt::format("(({0}-{1} or {0} and on(job,instance,{2}){3})>0)", readings.last, readings.before,
                     total_labels, readings_of(total, total_labels, grid, kLongestBridgedGap).before);
}

std::string rise_from_zero(std::string_view series, std::string_view labels, const Grid& grid) {
  // After a gap that is not bridged, the whole value would count a second time.
  const Millis look_back =
      std::min<Millis>(grid.end() - grid.start, std::chrono::hours(24)) + kLongestBridgedGap;
  const StepReadings readings = readings_of(series, labels, grid, look_back);
  return fmt::format("(({0}-{1}>=0 or {0})>0)", readings.last, readings.before);
}

}  // namespace ibscope::postmortem::promql
