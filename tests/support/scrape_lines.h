#pragma once

#include <algorithm>

#include "support/text.h"
#include "tests/support/scrape.h"

namespace ibscope::test {

// The lines that have any of the words: another exporter's families, without ours.
inline std::string lines_with(const Scrape& scrape, std::initializer_list<std::string_view> words) {
  std::string text;
  for (const std::string_view line : split_lines(scrape.text())) {
    if (std::any_of(words.begin(), words.end(),
                    [&](std::string_view word) { return line.find(word) != std::string_view::npos; })) {
      text.append(line).append("\n");
    }
  }
  return text;
}

}  // namespace ibscope::test
