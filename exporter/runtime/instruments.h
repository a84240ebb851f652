#pragma once

#include <memory>
#include <string>

#include "exporter/http/limits.h"
#include "fabric/mad/observer.h"

namespace ibscope::runtime {

// The exporter's own counters and histograms, kept by prometheus-cpp.
class Instruments final : public MadObserver {
 public:
  Instruments();
  ~Instruments() override;

  void sent(MadClass mad_class, MadMethod method) override;
  void received(MadClass mad_class, ReplyKind kind) override;
  void round_trip(MadClass mad_class, Duration duration) override;
  void timed_out(MadClass mad_class) override;

  void dropped_client(http::Drop reason);
  // A reload that does not end within a few seconds shows as failed until it does.
  void reloading();
  void reloaded(bool succeeded);

  std::string text() const;

 private:
  struct Held;
  std::unique_ptr<Held> held_;
};

}  // namespace ibscope::runtime
