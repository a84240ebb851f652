#include "collectors/compat/modes.h"

#include <algorithm>

#include "collectors/compat/node_exporter.h"
#include "collectors/compat/treydock.h"
#include "support/error.h"

namespace ibscope::collectors {

Flag compat_flag(CompatModes& chosen) {
  const auto choose = [&chosen](std::string_view text) {
    const auto is_named = [text](const CompatMode& mode) { return mode.name == text; };
    const CompatModes all{node_exporter_mode(), treydock_mode()};
    const auto mode = std::find_if(all.begin(), all.end(), is_named);
    if (mode == all.end()) {
      throw Error("expected node_exporter or treydock");
    }
    if (std::none_of(chosen.begin(), chosen.end(), is_named)) {
      chosen.push_back(*mode);
    }
  };
  return {.name = "compat",
          .value_name = "EXPORTER",
          .help = "Serve the metric names of node_exporter or treydock as well; repeatable",
          .set = choose,
          .repeatable = true};
}

}  // namespace ibscope::collectors
