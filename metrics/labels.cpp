#include "metrics/labels.h"

#include <algorithm>

#include "support/text.h"

namespace ibscope::metrics {
namespace {

// Exact unless a value needs escapes or is not printable, so that the text is nearly always allocated once.
size_t length_with(std::string_view text, std::initializer_list<Label> labels) {
  size_t length = text.size();
  for (const Label& label : labels) {
    if (!label.value.empty()) {
      length += (length == 0 ? 0 : 1) + label.name.size() + label.value.size() + 3;
    }
  }
  return length;
}

bool stands_as_it_is(std::string_view value) {
  return std::all_of(value.begin(), value.end(),
                     [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
}

std::string escaped_value(std::string_view value) {
  std::string text;
  for (const char c : printable(value)) {
    if (c == '"' || c == '\\') {
      text += '\\';
    }
    text += c;
  }
  return text;
}

}  // namespace

Labels::Labels(std::initializer_list<Label> labels) {
  text_.reserve(length_with({}, labels));
  append(labels);
}

Labels Labels::with(std::initializer_list<Label> more) const {
  Labels combined;
  combined.subject_ = subject_;
  combined.text_.reserve(length_with(text_, more));
  combined.text_ = text_;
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
    if (stands_as_it_is(label.value)) {
      text_ += label.value;
    } else {
      text_ += escaped_value(label.value);
    }
    text_ += '"';
  }
  text_.shrink_to_fit();
}

}  // namespace ibscope::metrics
