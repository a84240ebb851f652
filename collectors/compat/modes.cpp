#include "collectors/compat/modes.h"

#include "support/error.h"

namespace ibscope {

Flag compat_flag(CompatModes& modes) {
  return {.name = "compat",
          .value_name = "EXPORTER",
          .help = "Serve the metric names of node_exporter or treydock as well; repeatable",
          .set =
              [&modes](std::string_view text) {
                if (text != "node_exporter" && text != "treydock") {
                  throw Error("expected node_exporter or treydock");
                }
                (text == "treydock" ? modes.treydock : modes.node_exporter) = true;
              },
          .repeatable = true};
}

}  // namespace ibscope
