#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ibscope::collectors {

struct HostPattern {
  enum class Kind : uint8_t { kText, kRange, kSequence, kChoice };

  Kind kind;
  size_t count = 1;
  size_t start = 0;  // Within a choice, how many names come before this part's.
  size_t longest = 0;
  std::string_view text = {};  // For a range: its first number, whose length sets the zero padding.
  std::vector<HostPattern> parts = {};
};

// A Slurm host list such as "node[01-03,07],rack[1-2]n[1-4]". Brackets may nest. Names are built one at a
// time, so that a short list of many hosts takes little memory.
class HostList {
 public:
  // Throws Error if the list is malformed or has more than `max_hosts` names. `list` must outlive this.
  HostList(std::string_view list, size_t max_hosts);

  // Repeats count.
  size_t size() const { return pattern_.count; }
  std::string name(size_t number) const;
  size_t longest_name() const { return pattern_.longest; }

 private:
  HostPattern pattern_;
};

}  // namespace ibscope::collectors
