#include "exporter/http/routes.h"

#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <map>
#include <thread>

#include "collectors/all.h"
#include "exporter/runtime/version.h"
#include "support/text.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "tests/support/log_capture.h"
#include "tests/support/rig.h"

namespace ibscope::http {
namespace {

// The whole exporter, on the fake fabric.
class RoutesTest : public testing::Test, public test::Rig {
 protected:
  RoutesTest() { test::small::build(fabric); }

  void create() {
    const std::vector<std::string> arguments{"--collector.disable-defaults", "--collector.topology",
                                             "--collector.perf", "--state.file=" + dir.path("state")};
    exporter.emplace(runtime::parse_options(arguments, collectors::all_collectors()), fabric, clock);
  }

  HttpResponse get(const std::string& path, const std::string& query = "") {
    HttpResponse response = route(*exporter, {.path = path, .query = parse_query(query)});
    if (response.stream) {
      response.stream([&](std::string_view piece) {
        response.body += piece;
        return true;
      });
    }
    return response;
  }

  test::TempDir dir;
  std::optional<runtime::Exporter> exporter;
};

TEST_F(RoutesTest, IsHealthyAtOnceAndReadyOnceTheFabricHasBeenTriedEvenInVain) {
  const test::LogCapture logged;
  fabric.permitted = false;
  create();
  EXPECT_EQ(get("/-/healthy").status, 200);
  EXPECT_EQ(get("/-/ready").status, 503);
  exporter->collect_once();
  exporter->collect_once();
  EXPECT_EQ(get("/-/ready").status, 200);
  EXPECT_EQ(test::Scrape(get("/metrics").body).value("exporter_collector_success", {{"collector", "perf"}}),
            0);
  EXPECT_EQ(logged.count("no permission"), 1U);

  fabric.permitted = true;
  exporter->collect_once();
  EXPECT_EQ(test::Scrape(get("/metrics").body).count("port_transmit_bytes_total"), 8U);
}

TEST_F(RoutesTest, IsUnhealthyWhileTheSchedulerIsStuck) {
  // The scheduler reads the time under its lock.
  struct StoppingClock final : Clock {
    TimePoint now() const override {
      if (stops.exchange(false)) {
        released.wait();
      }
      return {};
    }
    WallTime wall_time() const override { return {}; }
    void sleep_until(TimePoint /*time*/, const std::stop_token& /*stop*/) override {}

    mutable std::atomic<bool> stops = false;
    std::future<void> released;
  } stopping;
  std::promise<void> release;
  stopping.released = release.get_future();
  exporter.emplace(runtime::parse_options({"--collector.disable-defaults"}, collectors::all_collectors()),
                   fabric, stopping);
  stopping.stops = true;
  std::thread scrape([&] { exporter->statuses(); });
  while (stopping.stops) {
    std::this_thread::yield();
  }
  EXPECT_EQ(get("/-/healthy").status, 503);
  release.set_value();
  scrape.join();
  EXPECT_EQ(get("/-/healthy").status, 200);
  exporter.reset();
}

TEST_F(RoutesTest, FiltersByCollectorAndSendsNoMad) {
  create();
  exporter->collect_once();
  fabric.on_request = [](fake::Exchange&) { ADD_FAILURE() << "a scrape sent a MAD"; };
  for (const char* query : {"collect%5B%5D=perf&collect[]=perf", "exclude[]=topology&other=1"}) {
    const test::Scrape scrape(get("/metrics", query).body);
    EXPECT_EQ(scrape.count("port_transmit_bytes_total"), 8U);
    EXPECT_EQ(scrape.count("link_info"), 0U);
    EXPECT_EQ(scrape.count("exporter_collector_success"), 1U);
  }
  EXPECT_EQ(get("/metrics", "collect[]=perf&exclude[]=topology").status, 400);
  EXPECT_EQ(get("/metrics", "collect[]=sysfs").body,
            "No collector 'sysfs' is on. These are: topology, perf.\n");
  EXPECT_EQ(get("/etc/passwd").status, 404);
  EXPECT_EQ(route(*exporter, {.method = "POST", .path = "/metrics"}).status, 405);
}

TEST_F(RoutesTest, ServesThePageAndItsFilesUnderAStrictPolicy) {
  create();
  const std::string page = get("/").body;
  EXPECT_NE(page.find(R"(<a href="metrics">)"), std::string::npos);
  EXPECT_NE(page.find("ibscope " + std::string(runtime::version())), std::string::npos);
  for (const auto& [path, type] : {std::pair{"/", "text/html"},
                                   {"/page/main.js", "text/javascript"},
                                   {"/page/map.css", "text/css"},
                                   {"/page/icon.svg", "image/svg+xml"}}) {
    const HttpResponse file = get(path);
    std::map<std::string, std::string> headers(file.headers.begin(), file.headers.end());
    const std::string& policy = headers["Content-Security-Policy"];
    EXPECT_TRUE(file.content_type.starts_with(type)) << path;
    EXPECT_TRUE(file.body.ends_with('\n')) << path;
    EXPECT_TRUE(policy.starts_with("default-src 'none';")) << path;
    EXPECT_EQ(policy.find("unsafe"), std::string::npos) << path;
    EXPECT_EQ(headers["Cache-Control"], "no-cache") << path;
  }
  for (const char* absent :
       {"/page/", "/page/index.html", "/page/../page.cpp", "/page/answers.d.ts", "/main.js"}) {
    EXPECT_EQ(get(absent).status, 404) << absent;
  }
}

TEST_F(RoutesTest, GoldenScrapeOfTheExportersOwnMetrics) {
  create();
  exporter->collect_once();
  // Values are masked, and each family's series sorted, because they vary from run to run.
  std::string masked;
  std::vector<std::string> series;
  const std::string body = get("/metrics").body + "# END\n";
  for (const std::string_view line : split_lines(body)) {
    const bool own = line.find("infiniband_exporter_") != std::string_view::npos ||
                     line.find("process_") != std::string_view::npos;
    if (line.starts_with('#')) {
      std::sort(series.begin(), series.end());
      for (const std::string& text : std::exchange(series, {})) {
        masked += text + " 1\n";
      }
      masked += own ? std::string(line) + '\n' : "";
    } else if (line.starts_with("infiniband_exporter_build_info{revision=")) {
      series.emplace_back(R"(infiniband_exporter_build_info{revision="any",version="any"})");
    } else if (own) {
      series.emplace_back(line.substr(0, line.rfind(' ')));
    }
  }
  test::expect_golden("exporter.prom", masked);
}

TEST(Http, AcceptsGzipOnlyWhenOffered) {
  for (const char* yes : {"gzip", "br, GZIP ;q=0.5", "identity;q=0,gzip"}) {
    EXPECT_TRUE(accepts_gzip(yes)) << yes;
  }
  for (const char* no : {"", "identity", "gzip;q=0", "gzip; q=0.000, br;q=1", "x-gzipped"}) {
    EXPECT_FALSE(accepts_gzip(no)) << no;
  }
}

TEST(Http, TakesOnlyPlainListenAddresses) {
  EXPECT_EQ(to_civetweb_address(":9315", Ipv6::kNotOnHost), "0.0.0.0:9315");
  EXPECT_EQ(to_civetweb_address(":9315", Ipv6::kAvailable), "+9315");
  EXPECT_EQ(to_civetweb_address("[::1]:80", Ipv6::kAvailable), "[::1]:80");
  EXPECT_ERROR(to_civetweb_address("[::1]:80", Ipv6::kNotInLibrary), "without IPv6");
  for (const char* bad : {"9315", "host:", ":65536", ":443s", "a,b:80", "::1:80"}) {
    EXPECT_ERROR(to_civetweb_address(bad, Ipv6::kAvailable), "expected HOST:PORT") << bad;
  }
}

}  // namespace
}  // namespace ibscope::http
