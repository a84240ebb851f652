#include "tests/support/scrape.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "metrics/text_writer.h"
#include "support/text.h"

namespace ibscope::test {
namespace {

LabelMap parse_labels(std::string_view text) {
  LabelMap labels;
  size_t at = 0;
  while (at < text.size()) {
    const size_t equals = text.find('=', at);
    std::string& value = labels[std::string(text.substr(at, equals - at))];
    for (at = equals + 2; text.at(at) != '"'; ++at) {
      value += text.at(at) == '\\' ? text.at(++at) : text.at(at);
    }
    at += 2;
  }
  return labels;
}

}  // namespace

Scrape::Scrape(std::string text) : text_(std::move(text)) {
  for (std::string_view line : split_lines(text_)) {
    if (line.starts_with('#')) {
      continue;
    }
    if (constexpr std::string_view kPrefix = "infiniband_"; line.starts_with(kPrefix)) {
      line.remove_prefix(kPrefix.size());
    }
    const size_t name_end = line.find_first_of("{ ");
    const size_t value_start = line.rfind(' ') + 1;
    const LabelMap labels = line[name_end] == '{'
                                ? parse_labels(line.substr(name_end + 1, value_start - name_end - 3))
                                : LabelMap();
    auto& family = families_[std::string(line.substr(0, name_end))];
    EXPECT_TRUE(family.emplace(labels, line.substr(value_start)).second) << "repeated: " << line;
  }
}

Scrape::Scrape(const metrics::Snapshot& snapshot) : Scrape(to_text(snapshot)) {}

std::vector<Series> Scrape::all(const std::string& name, const LabelMap& labels) const {
  std::vector<Series> matches;
  if (const auto family = families_.find(name); family != families_.end()) {
    for (const auto& [has, value] : family->second) {
      if (std::includes(has.begin(), has.end(), labels.begin(), labels.end())) {
        matches.push_back({has, value});
      }
    }
  }
  return matches;
}

std::optional<std::string> Scrape::exact(const std::string& name, const LabelMap& labels) const {
  const std::vector<Series> matches = all(name, labels);
  EXPECT_LE(matches.size(), 1U) << "several series of " << name << " match";
  return matches.empty() ? std::nullopt : std::optional(matches.front().value);
}

std::optional<double> Scrape::value(const std::string& name, const LabelMap& labels) const {
  const std::optional<std::string> text = exact(name, labels);
  return text ? std::optional(std::stod(*text)) : std::nullopt;
}

std::string to_text(const metrics::Snapshot& snapshot) {
  std::string text;
  write_text(snapshot, [&](std::string_view piece) {
    text += piece;
    return true;
  });
  return text;
}

}  // namespace ibscope::test
