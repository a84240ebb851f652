#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "metrics/snapshot.h"

namespace ibscope::test {

using LabelMap = std::map<std::string, std::string>;

struct Series {
  LabelMap labels;
  std::string value;  // As written, so that large integers can be compared exactly.
};

// The text format, read back. A series that appears twice fails the test. Names are given here without
// "infiniband_", and a series matches if it has all the labels asked for.
class Scrape {
 public:
  explicit Scrape(std::string text);
  explicit Scrape(const metrics::Snapshot& snapshot);

  const std::string& text() const { return text_; }
  std::vector<Series> all(const std::string& name, const LabelMap& labels = {}) const;
  size_t count(const std::string& name, const LabelMap& labels = {}) const {
    return all(name, labels).size();
  }
  // Nothing if no series matches. More than one fails the test.
  std::optional<std::string> exact(const std::string& name, const LabelMap& labels = {}) const;
  std::optional<double> value(const std::string& name, const LabelMap& labels = {}) const;

 private:
  std::string text_;
  std::map<std::string, std::map<LabelMap, std::string>> families_;
};

std::string to_text(const metrics::Snapshot& snapshot);

}  // namespace ibscope::test
