#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace ibscope::metrics {

struct Label {
  std::string_view name;
  std::string_view value;  // Any bytes.
};

// Labels, rendered as they appear between the braces. A label with an empty value is left out: Prometheus
// sees no difference.
class Labels {
 public:
  Labels() = default;
  Labels(std::initializer_list<Label> labels);

  Labels with(std::initializer_list<Label> more) const;
  // Sets the subject, such as a node's GUID. All series about one subject are in the same shard. with() keeps
  // the subject.
  Labels about(uint64_t subject) &&;

  const std::string& text() const { return text_; }
  uint64_t subject() const { return subject_; }  // 0 if there is none.

 private:
  void append(std::initializer_list<Label> labels);

  std::string text_;
  uint64_t subject_ = 0;
};

// The labels of a table's rows, rendered once and shared by every column and scrape.
using LabelRows = std::vector<Labels>;

}  // namespace ibscope::metrics
