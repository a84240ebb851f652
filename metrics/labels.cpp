#include "metrics/labels.h"

#include "support/text.h"

namespace ibscope::metrics {

Labels::Labels(std::initializer_list<Label> labels) {
  append(labels);
}

Labels Labels::with(std::initializer_list<Label> more) const {
  Labels combined = *this;
  combined.append(more);
  return combined;
}

Labels Labels::about(uint64_t subject) && {
  subject_ = subject;
  return std::move(*this);
}

void Labels::append(std::initializer_list<Label> labels) {
  for (const Label& label : labels) {
    if (label.value.empty()) {
      continue;
    }
    if (!text_.empty()) {
      text_ += ',';
    }
    text_ += label.name;
    text_ += "=\"";
    for (const char c : printable(label.value)) {
      if (c == '"' || c == '\\') {
        text_ += '\\';
      }
      text_ += c;
    }
    text_ += '"';
  }
  text_.shrink_to_fit();
}

}  // namespace ibscope::metrics
