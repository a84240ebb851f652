#pragma once

#include "support/flag.h"

namespace ibscope {

// The other exporters whose names are served as well.
struct CompatModes {
  bool node_exporter = false;
  bool treydock = false;
};

Flag compat_flag(CompatModes& modes);

}  // namespace ibscope
