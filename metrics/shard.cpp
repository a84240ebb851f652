#include "metrics/shard.h"

#include <fmt/core.h>

#include "support/error.h"
#include "support/text.h"

namespace ibscope::metrics {

Shard parse_shard(std::string_view text) {
  const size_t slash = text.find('/');
  const std::optional<uint64_t> index = parse_unsigned(text.substr(0, slash));
  const std::optional<uint64_t> count =
      slash == std::string_view::npos ? std::nullopt : parse_unsigned(text.substr(slash + 1));
  if (!index || !count || *index >= *count || *count > Shard::kMostShards) {
    throw Error(fmt::format("shard must be i/n, with n from 1 to {} and i from 0 to n-1, not '{}'.",
                            Shard::kMostShards, printable(text)));
  }
  return {.count = static_cast<uint32_t>(*count), .index = static_cast<uint32_t>(*index)};
}

}  // namespace ibscope::metrics
