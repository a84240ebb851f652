#pragma once

#include "exporter/cli/answers.h"
#include "exporter/cli/lines.h"

namespace ibscope::cli {

// One refresh of `ibscope top`.
struct TopFrame {
  PortTable table = {};
  std::optional<RootList> congestion = {};
  std::string why_no_congestion = {};
  std::string order = {};
  std::string time = {};
};

// Lays out the frame in lines no wider than `width`.
Lines draw_top(const TopFrame& frame, size_t width);

}  // namespace ibscope::cli
