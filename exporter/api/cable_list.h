#pragma once

#include "exporter/api/view.h"
#include "exporter/http/message.h"
#include "fabric/physical/fabric_cables.h"

namespace ibscope::api {

// The cables that a request asks for: one for each link that has a module at either end, and one for each
// module that has no link.
struct CableList {
  struct Cable {
    size_t port = 0;  // A switch's end, if it has one.
    std::optional<size_t> peer = {};
  };

  // The view must outlive the list. Throws Unavailable without current data, and Error for a bad query.
  CableList(const View& view, const http::NamedValues& query);

  const CableEnd* end_at(size_t port) const { return cables->find(fabric.topology->ports()[port].id); }

  std::shared_ptr<const FabricCables> cables;
  const AnalysedTopology& fabric;
  std::vector<Cable> listed;
  size_t count = 0;  // Before `limit` and `offset`.
};

// Writes the list as CSV, for a spreadsheet. From a file, a last column says so. Returns false if the sink
// stopped it.
bool write_cable_csv(const CableList& list, const std::optional<FileOrigin>& origin,
                     const metrics::Sink& sink);

}  // namespace ibscope::api
