#include "exporter/api/answers.h"
#include "exporter/api/cable_fields.h"
#include "exporter/api/cable_list.h"

namespace ibscope::api {
namespace {

struct CablesAnswer {
  const View& view;
  CableList list;

  void operator()(JsonWriter& json) const {
    json.field("cable_count", list.count);
    json.field("unread_node_count", list.cables->coverage.unread.size());
    json.field("unsupported_node_count", list.cables->coverage.without_support);
    json.key("cables").array(list.listed, [&](const CableList::Cable& cable) {
      json.object([&] {
        json.field("link", link_state_name(list.fabric.topology->ports()[cable.port]));
        std::vector<size_t> ends{cable.port};
        if (cable.peer) {
          ends.push_back(*cable.peer);
        }
        json.key("ends").array(ends, [&](size_t port) { json.object([&] { write_end(json, port); }); });
      });
    });
  }

  void write_end(JsonWriter& json, size_t port) const {
    write_end_fields(json, list.fabric, port);
    write_cable_fields(json, view, port);
  }
};

}  // namespace

Answer answer_cables(const View& view, const http::NamedValues& query) {
  return CablesAnswer{view, CableList(view, query)};
}

}  // namespace ibscope::api
