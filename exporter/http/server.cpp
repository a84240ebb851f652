#include "exporter/http/server.h"

#include <civetweb.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include <algorithm>
#include <charconv>
#include <csignal>

#include "exporter/http/response_writer.h"
#include "support/error.h"
#include "support/file.h"
#include "support/log.h"
#include "support/thread.h"

// These are in cmake/civetweb_additions.c, and null when the system's library is linked.
extern "C" {
[[gnu::weak]] int ibscope_socket_of(const mg_connection* connection);
[[gnu::weak]] void ibscope_run_worker(mg_context* context);
[[gnu::weak]] void ibscope_end_worker();
}

namespace ibscope::http {
namespace {

constexpr const char* kScrapeTimeoutHeader = "X-Prometheus-Scrape-Timeout-Seconds";

Server& server_of(const mg_connection* connection) {
  return *static_cast<Server*>(mg_get_user_data(mg_get_context(connection)));
}

const char* or_empty(const char* text) {
  return text != nullptr ? text : "";
}

Ipv6 ipv6_support() {
  if (mg_check_feature(MG_FEATURES_IPV6) == 0) {
    return Ipv6::kNotInLibrary;
  }
  return FileDescriptor(socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0)) ? Ipv6::kAvailable
                                                                         : Ipv6::kNotOnHost;
}

Duration time_for_response(const mg_connection* connection, Duration usual) {
  const std::string_view text = or_empty(mg_get_header(connection, kScrapeTimeoutHeader));
  double seconds = 0;
  std::from_chars(text.data(), text.data() + text.size(), seconds);
  const std::chrono::duration<double> asked(seconds > 0 ? std::min(seconds, to_seconds(kLongestScrapeTimeout))
                                                        : 0);
  return std::max(usual, std::chrono::duration_cast<Duration>(asked));
}

// Returns CivetWeb's timeout for each read and write. Where the watchdog can cut connections, the timeout is
// long enough for the watchdog's deadlines to come first.
std::string civetweb_timeout_ms(const Limits& limits) {
  const Duration timeout = ibscope_socket_of == nullptr
                               ? limits.request_time
                               : limits.request_time + limits.response_time + kLongestScrapeTimeout;
  return std::to_string(std::chrono::ceil<std::chrono::milliseconds>(timeout).count());
}

}  // namespace

Server::Server(const std::vector<std::string>& addresses, const Limits& limits, WebSecurity& security,
               Handlers handlers)
    : limits_(limits), security_(security), handlers_(std::move(handlers)), connections_(limits) {
  if (ibscope_run_worker != nullptr) {
    workers_.emplace(
        limits_.connections,
        Workers::Hooks{.work = [this] { ibscope_run_worker(context_); },
                       .set_most_threads = [this](unsigned most) { connections_.set_most_threads(most); }});
  }
  if (security_.tls()) {
    tls_.emplace([this](int socket) {
      open(socket);
      return security_.tls();
    });
  }
  std::vector<std::string> ports;
  for (const std::string& address : addresses) {
    const std::string port = to_civetweb_address(address, ipv6_support());
    ports.push_back(port + (tls_ ? "s" : ""));
    addresses_.push_back(port.starts_with('+') ? "[::]:" + port.substr(1) : port);
  }
  listen(fmt::format("{}", fmt::join(ports, ",")));
  std::vector<mg_server_port> bound(addresses_.size());
  mg_get_server_ports(context_, static_cast<int>(bound.size()), bound.data());
  for (size_t index = 0; index < bound.size(); ++index) {
    std::string& address = addresses_[index];
    address.replace(address.rfind(':') + 1, std::string::npos, std::to_string(bound[index].port));
  }
}

Server::~Server() {
  mg_stop(context_);
  mg_exit_library();
}

mg_callbacks Server::callbacks() {
  mg_callbacks callbacks{};
  // A connection can arrive before mg_start() has returned the context.
  callbacks.init_context = [](const mg_context* context) {
    static_cast<Server*>(mg_get_user_data(context))->context_ = const_cast<mg_context*>(context);
  };
  callbacks.exit_context = [](const mg_context* context) {
    if (std::optional<Workers>& workers = static_cast<Server*>(mg_get_user_data(context))->workers_) {
      workers->wait_until_ended();
    }
  };
  callbacks.init_connection = [](const mg_connection* connection, void** /*data*/) {
    server_of(connection).open(ibscope_socket_of != nullptr ? ibscope_socket_of(connection) : -1);
    return 0;
  };
  callbacks.begin_request = [](mg_connection* connection) { return server_of(connection).serve(connection); };
  callbacks.connection_close = [](const mg_connection* connection) { server_of(connection).close(); };
  callbacks.log_message = [](const mg_connection* connection, const char* message) {
    log::debug("HTTP server: {}", message);
    Server& server = server_of(connection);
    std::call_once(server.complained_, [&] { server.first_complaint_ = message; });
    return 1;
  };
  callbacks.external_ssl_ctx = [](void** context, void* server) {
    const std::optional<TlsListener>& tls = static_cast<Server*>(server)->tls_;
    *context = tls ? tls->context() : nullptr;
    return 1;
  };
  return callbacks;
}

void Server::listen(const std::string& ports) {
  // OpenSSL writes to sockets without MSG_NOSIGNAL.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  // Only mg_init_library shows whether TLS works: Debian 12's library claims the feature, and would crash in
  // the first handshake.
  const unsigned features = tls_ ? MG_FEATURES_TLS : 0;
  if ((mg_init_library(features) & features) != features) {
    mg_exit_library();
    throw Error(
        "--web.config.file asks for TLS, which the CivetWeb library of this build cannot do; "
        "./run build and the packages have one that can");
  }
  const std::string threads = std::to_string(workers_ ? 1 : limits_.connections);
  const std::string timeout = civetweb_timeout_ms(limits_);
  // clang-format off
  std::array<const char*, 13> options{
      "listening_ports", ports.c_str(),
      "listen_backlog", "1024",
      "num_threads", threads.c_str(),
      "max_request_size", "16384",
      "request_timeout_ms", timeout.c_str(),
      "tcp_nodelay", "1",
      nullptr};
  // clang-format on
  const mg_callbacks all = callbacks();
  if (mg_start(&all, this, options.data()) == nullptr) {
    mg_exit_library();
    // CivetWeb gets as far as a context only if it could listen.
    if (context_ != nullptr) {
      throw NoThread(fmt::format("cannot start the HTTP server's threads; {}", kTaskLimitAdvice));
    }
    throw Error(fmt::format("cannot listen on {}: {}", fmt::join(addresses_, ", "), first_complaint_));
  }
  // CivetWeb does not report that it could not start the thread that accepts connections, but then the next
  // thread cannot start either: this one, or a collector's.
  try {
    if (workers_) {
      workers_->start();
    }
  } catch (const NoThread&) {
    mg_stop(context_);
    mg_exit_library();
    throw;
  }
}

void Server::open(int socket) {
  connections_.open(socket);
  if (workers_) {
    workers_->begin_connection();
  }
}

void Server::close() {
  if (const std::optional<Drop> drop = connections_.close()) {
    report(*drop);
  }
  if (workers_ && workers_->finish_connection()) {
    ibscope_end_worker();
  }
}

int Server::serve(mg_connection* connection) {
  // With keep-alive, CivetWeb would wait after the answer for any request body that the client announced.
  mg_disable_connection_keep_alive(connection);
  const mg_request_info& request = *mg_get_request_info(connection);
  const auto send = [&](std::string_view bytes) {
    return connections_.write(bytes.size(), [&] {
      return mg_write(connection, bytes.data(), bytes.size()) == static_cast<int>(bytes.size());
    });
  };
  // No exception may reach CivetWeb, which is C.
  try {
    HttpResponse response = respond_to(connection);
    for (auto& header : security_.headers()) {
      response.headers.push_back(std::move(header));
    }
    write_response(response, mg_get_response_code_text(connection, response.status),
                   {.with_body = std::string_view(request.request_method) != "HEAD",
                    .may_chunk = std::string_view(request.http_version) != "1.0"},
                   send);
    return response.status;
  } catch (const std::exception& error) {
    log::error("could not answer a request: {}", error.what());
    return 500;
  }
}

HttpResponse Server::respond_to(const mg_connection* connection) {
  if (!connections_.begin_answer(time_for_response(connection, limits_.response_time))) {
    return {.status = 503, .body = "Shutting down.\n"};
  }
  if (std::optional<HttpResponse> refusal =
          security_.refusal(or_empty(mg_get_header(connection, "Authorization")))) {
    return *std::move(refusal);
  }
  const mg_request_info& request = *mg_get_request_info(connection);
  const std::string path = or_empty(request.local_uri);
  if (path == "/-/healthy" && connections_.has_stuck_answer()) {
    return {.status = 503, .body = "A request is stuck inside ibscope. Restart it.\n"};
  }
  const bool is_prometheus = mg_get_header(connection, kScrapeTimeoutHeader) != nullptr;
  // The health routes take no turn: their answers are ready, and fit any socket's buffer.
  if (!path.starts_with("/-/") && !connections_.wait_for_turn(is_prometheus)) {
    return {.status = 503, .headers = {{"Retry-After", "1"}}, .body = "Too many requests at a time.\n"};
  }
  return handlers_.respond({.method = request.request_method,
                            .path = path,
                            .query = parse_query(or_empty(request.query_string)),
                            .accept_encoding = or_empty(mg_get_header(connection, "Accept-Encoding"))});
}

void Server::report(Drop drop) const {
  handlers_.count_drop(drop);
  if (drop == Drop::kResponseTimeout) {
    log::warn("a client did not get its whole answer in time; see --web.response-timeout");
  } else if (drop == Drop::kBusy) {
    log::warn("a client was turned away because too many were waiting; see --web.max-connections");
  }
}

std::string explain_lack_of_threads(std::string_view failure) {
  return fmt::format("{}{}", failure,
                     ibscope_run_worker == nullptr
                         ? ", or lower --web.max-connections: this build starts a thread for each"
                         : "");
}

}  // namespace ibscope::http
