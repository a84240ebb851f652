#include "exporter/runtime/instruments.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "exporter/runtime/version.h"

namespace ibscope {
namespace {

// In the order of ReplyKind.
constexpr std::array kReplyResults{"ok", "unsupported", "rejected", "busy", "redirect", "malformed", "late"};

template <typename Builder>
auto& register_family(Builder builder, prometheus::Registry& registry, const char* name, const char* help) {
  return builder.Name(name).Help(help).Register(registry);
}

struct ClassInstruments {
  ClassInstruments(prometheus::Registry& registry, const std::string& mad_class) {
    auto& sent = register_family(prometheus::BuildCounter(), registry, "infiniband_exporter_mads_sent_total",
                                 "MADs sent, retries included. Walks are not counted.");
    gets = &sent.Add({{"class", mad_class}, {"method", "get"}});
    sets = &sent.Add({{"class", mad_class}, {"method", "set"}});
    auto& received =
        register_family(prometheus::BuildCounter(), registry, "infiniband_exporter_mad_replies_total",
                        "Replies to MADs, by what they said.");
    for (const char* result : kReplyResults) {
      replies.push_back(&received.Add({{"class", mad_class}, {"result", result}}));
    }
    timeouts = &register_family(prometheus::BuildCounter(), registry,
                                "infiniband_exporter_mad_timeouts_total", "MADs that got no reply in time.")
                    .Add({{"class", mad_class}});
    round_trips =
        &register_family(prometheus::BuildHistogram(), registry, "infiniband_exporter_mad_round_trip_seconds",
                         "Time from sending a MAD to reading its reply.")
             .Add({{"class", mad_class}}, prometheus::Histogram::BucketBoundaries{
                                              25e-6, 1e-4, 25e-5, 1e-3, 25e-4, 0.01, 0.025, 0.1, 0.25, 1});
  }

  prometheus::Counter* gets;
  prometheus::Counter* sets;
  std::vector<prometheus::Counter*> replies;
  prometheus::Counter* timeouts;
  prometheus::Histogram* round_trips;
};

std::vector<ClassInstruments> instruments_of_each_class(prometheus::Registry& registry) {
  std::vector<ClassInstruments> classes;
  classes.reserve(kMadClasses.size());
  for (const MadClassSpec& spec : kMadClasses) {
    classes.emplace_back(registry, std::string(spec.label));
  }
  return classes;
}

}  // namespace

struct Instruments::Held {
  ClassInstruments& of(MadClass mad_class) { return classes[static_cast<size_t>(mad_class)]; }

  prometheus::Registry registry;
  std::vector<ClassInstruments> classes = instruments_of_each_class(registry);
  prometheus::Gauge& reload_succeeded =
      register_family(prometheus::BuildGauge(), registry, "infiniband_exporter_config_last_reload_successful",
                      "1 if all files were good at the last SIGHUP, or there has been none.")
          .Add({});
  prometheus::Gauge& reload_time =
      register_family(prometheus::BuildGauge(), registry,
                      "infiniband_exporter_config_last_reload_success_timestamp_seconds",
                      "When all files were last loaded, at a SIGHUP or at the start.")
          .Add({});
  std::vector<prometheus::Counter*> dropped_clients;
};

Instruments::Instruments() : held_(std::make_unique<Held>()) {
  register_family(prometheus::BuildGauge(), held_->registry, "infiniband_exporter_build_info",
                  "The version of ibscope.")
      .Add({{"version", std::string(version())}, {"revision", std::string(revision())}})
      .Set(1);
  auto& dropped = register_family(prometheus::BuildCounter(), held_->registry,
                                  "infiniband_exporter_http_clients_dropped_total",
                                  "Clients that were cut off or turned away, by the limit that they met.");
  for (const char* reason : http::kDropNames) {
    held_->dropped_clients.push_back(&dropped.Add({{"reason", reason}}));
  }
  reloaded(true);
}

Instruments::~Instruments() = default;

void Instruments::sent(MadClass mad_class, MadMethod method) {
  const ClassInstruments& instruments = held_->of(mad_class);
  (method == MadMethod::kSet ? instruments.sets : instruments.gets)->Increment();
}

void Instruments::received(MadClass mad_class, ReplyKind kind) {
  held_->of(mad_class).replies.at(static_cast<size_t>(kind))->Increment();
}

void Instruments::round_trip(MadClass mad_class, Duration duration) {
  held_->of(mad_class).round_trips->Observe(to_seconds(duration));
}

void Instruments::timed_out(MadClass mad_class) {
  held_->of(mad_class).timeouts->Increment();
}

void Instruments::dropped_client(http::Drop reason) {
  held_->dropped_clients.at(static_cast<size_t>(reason))->Increment();
}

void Instruments::reloaded(bool succeeded) {
  if (succeeded) {
    held_->reload_time.Set(to_seconds(system_clock().wall_time().time_since_epoch()));
  }
  held_->reload_succeeded.Set(succeeded ? 1 : 0);
}

std::string Instruments::text() const {
  return prometheus::TextSerializer().Serialize(held_->registry.Collect());
}

}  // namespace ibscope
