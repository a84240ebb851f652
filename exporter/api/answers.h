#pragma once

#include <array>

#include "exporter/api/fields.h"
#include "exporter/http/message.h"

// One function for each route. Each throws Unavailable without current data, and Error for a bad query.
namespace ibscope::api {

inline constexpr std::array<std::string_view, 8> kPortOrders{"guid",        "name",     "hot",     "stall",
                                                             "utilisation", "transmit", "receive", "errors"};

Answer answer_ports(const View& view, const http::NamedValues& query);
Answer answer_congestion(const View& view, const http::NamedValues& query);
Answer answer_bursts(const View& view, const http::NamedValues& query);
Answer answer_topology(const View& view, const http::NamedValues& query);
Answer answer_search(const View& view, const http::NamedValues& query);
Answer answer_path(const View& view, const http::NamedValues& query);
Answer answer_cables(const View& view, const http::NamedValues& query);
Answer answer_events(const View& view, const http::NamedValues& query);
Answer answer_job(const View& view, const http::NamedValues& query);
Answer answer_check(const View& view, const http::NamedValues& query);

}  // namespace ibscope::api
