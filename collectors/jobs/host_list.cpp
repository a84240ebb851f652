#include "collectors/jobs/host_list.h"

#include <fmt/core.h>

#include <algorithm>

#include "fabric/formats/line_reader.h"
#include "support/error.h"
#include "support/text.h"

namespace ibscope::collectors {
namespace {

constexpr size_t kLongestHostName = 253;
constexpr size_t kMostRangeDigits = 18;
constexpr int kDeepestBrackets = 4;
// Each word and bracket takes memory and time, however few hosts they stand for.
constexpr size_t kMostHostListParts = 250'000;
constexpr std::string_view kHostNameCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";

// NOLINTBEGIN(misc-no-recursion): kDeepestBrackets bounds it.
class HostListParser {
 public:
  HostListParser(std::string_view list, size_t max_hosts) : list_(list), rest_(list), max_hosts_(max_hosts) {}

  HostPattern parse() {
    HostPattern pattern = choice(0);
    if (!rest_.empty()) {
      fail("has a ] without a [");
    }
    return pattern;
  }

 private:
  HostPattern choice(int depth) {
    HostPattern pattern{.kind = HostPattern::Kind::kChoice, .count = 0};
    do {
      HostPattern& part = pattern.parts.emplace_back(sequence(depth));
      part.start = pattern.count;
      pattern.count += part.count;
      pattern.longest = std::max(pattern.longest, part.longest);
      check_count(pattern.count);
    } while (take(','));
    return pattern;
  }

  HostPattern sequence(int depth) {
    HostPattern pattern{.kind = HostPattern::Kind::kSequence};
    while (!rest_.empty() && !rest_.starts_with(',') && !rest_.starts_with(']')) {
      if (++parts_ > kMostHostListParts) {
        fail(fmt::format("has more than {} names, numbers and brackets", kMostHostListParts));
      }
      const HostPattern& part = pattern.parts.emplace_back(take('[') ? bracket(depth + 1) : word(depth));
      pattern.count *= part.count;
      pattern.longest += part.longest;
      check_count(pattern.count);
      if (pattern.longest > kLongestHostName) {
        fail(fmt::format("has a name of more than {} characters", kLongestHostName));
      }
    }
    if (pattern.parts.empty()) {
      fail("has an empty item; put no space after a comma");
    }
    if (pattern.parts.front().text.starts_with('.')) {
      fail("has a domain without a host");
    }
    return pattern.parts.size() == 1 ? std::move(pattern.parts.front()) : std::move(pattern);
  }

  HostPattern bracket(int depth) {
    if (depth > kDeepestBrackets) {
      fail(fmt::format("nests brackets more than {} deep", kDeepestBrackets));
    }
    HostPattern pattern = choice(depth);
    if (!take(']')) {
      fail("has a [ without a ]");
    }
    return pattern;
  }

  HostPattern word(int depth) {
    const std::string_view text = rest_.substr(0, rest_.find_first_of("[],"));
    rest_.remove_prefix(text.size());
    if (depth > 0) {
      return range(text);
    }
    if (text.find_first_not_of(kHostNameCharacters) != std::string_view::npos) {
      fail("may hold only letters, digits and - _ . with commas between hosts");
    }
    return {.kind = HostPattern::Kind::kText, .longest = text.size(), .text = text};
  }

  HostPattern range(std::string_view text) const {
    const size_t dash = text.find('-');
    const std::string_view from = text.substr(0, dash);
    const std::string_view to = dash == std::string_view::npos ? from : text.substr(dash + 1);
    const std::optional<uint64_t> first = parse_unsigned(from);
    const std::optional<uint64_t> last = parse_unsigned(to);
    const size_t digits = std::max(from.size(), to.size());
    if (!first || !last || *first > *last || digits > kMostRangeDigits) {
      fail(fmt::format("has {} where a number or a rising range such as 01-16 belongs", excerpt(text)));
    }
    const size_t count = *last - *first + 1;
    check_count(count);
    return {.kind = HostPattern::Kind::kRange, .count = count, .longest = digits, .text = from};
  }

  bool take(char wanted) {
    const bool found = rest_.starts_with(wanted);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  void check_count(size_t count) const {
    if (count > max_hosts_) {
      fail(fmt::format("has more than the {} hosts that there is room for", max_hosts_));
    }
  }

  [[noreturn]] void fail(std::string_view problem) const {
    throw Error(printable(fmt::format("the host list {} {}", excerpt(list_), problem)));
  }

  std::string_view list_;
  std::string_view rest_;
  size_t max_hosts_;
  size_t parts_ = 0;
};

// Appends the pattern's name with this number. Names count from 0, and the last bracket varies fastest.
void append_host_name(const HostPattern& pattern, size_t number, std::string& name) {
  switch (pattern.kind) {
    case HostPattern::Kind::kText:
      name += pattern.text;
      return;
    case HostPattern::Kind::kRange:
      name += fmt::format("{:0{}}", parse_unsigned(pattern.text).value() + number, pattern.text.size());
      return;
    case HostPattern::Kind::kSequence: {
      size_t stride = pattern.count;
      for (const HostPattern& part : pattern.parts) {
        stride /= part.count;
        append_host_name(part, number / stride % part.count, name);
      }
      return;
    }
    case HostPattern::Kind::kChoice: {
      const auto after =
          std::upper_bound(pattern.parts.begin(), pattern.parts.end(), number,
                           [](size_t wanted, const HostPattern& part) { return wanted < part.start; });
      append_host_name(*(after - 1), number - (after - 1)->start, name);
      return;
    }
  }
}
// NOLINTEND(misc-no-recursion)

}  // namespace

HostList::HostList(std::string_view list, size_t max_hosts)
    : pattern_(HostListParser(list, max_hosts).parse()) {}

std::string HostList::name(size_t number) const {
  std::string name;
  append_host_name(pattern_, number, name);
  return name;
}

}  // namespace ibscope::collectors
