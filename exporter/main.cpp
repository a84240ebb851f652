#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "collectors/all.h"
#include "exporter/cli/commands.h"
#include "exporter/http/routes.h"
#include "exporter/http/server.h"
#include "exporter/runtime/exit_guard.h"
#include "exporter/runtime/exporter.h"
#include "exporter/runtime/version.h"
#include "fabric/discovery/walker.h"
#include "support/atomic_file.h"
#include "support/file.h"
#include "support/memory.h"
#include "support/text.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;

constexpr Duration kTimeToFinishResponses = 500ms;

bool write_to_standard_output(std::string_view text) {
  write_all(STDOUT_FILENO, "standard output", text);
  return true;
}

sigset_t signal_set(std::initializer_list<int> numbers) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : numbers) {
    sigaddset(&signals, number);
  }
  return signals;
}

const sigset_t kReloadSignals = signal_set({SIGHUP});
const sigset_t kStopSignals = signal_set({SIGTERM, SIGINT});

void wait_for_signal(const sigset_t& signals) {
  int signal = 0;
  sigwait(&signals, &signal);
}

void reload_files(runtime::Exporter& exporter, http::WebSecurity& security) {
  std::vector<std::string> errors = exporter.reload();
  try {
    security.reload();
  } catch (const std::exception& error) {
    errors.emplace_back(error.what());
  }
  exporter.instruments().reloaded(errors.empty());
  for (const std::string& error : errors) {
    log::error("not reloaded, so the old contents stay in force: {}", error);
  }
  if (errors.empty()) {
    log::info("reloaded ({})", security.describe());
  }
}

[[noreturn]] void serve_until_signalled(const runtime::Options& options) {
  // Signals are blocked before any thread starts, so that all threads inherit the mask and no signal
  // interrupts a library's poll.
  pthread_sigmask(SIG_BLOCK, &kStopSignals, nullptr);

  http::WebSecurity security(options.web_config_file);
  runtime::Exporter exporter(options, real_hardware(), system_clock());
  http::Server server(
      options.listen_addresses, options.web_limits, security,
      {.respond = [&](const http::HttpRequest& request) { return http::route(exporter, request); },
       .count_drop = [&](http::Drop drop) { exporter.instruments().dropped_client(drop); }});
  for (const std::string& address : server.addresses()) {
    log::info("ibscope {} listening on {} ({})", runtime::version(), address, security.describe());
  }
  exporter.start();
  // Reloads have their own thread, so that a file system that hangs cannot hold up a stop.
  std::thread([&] {
    while (true) {
      wait_for_signal(kReloadSignals);
      reload_files(exporter, security);
    }
  }).detach();

  wait_for_signal(kStopSignals);
  log::info("stopping");
  runtime::exit_soon_regardless(EXIT_SUCCESS);
  server.drain(kTimeToFinishResponses);
  exporter.stop();
  // Exits without running the destructors above: CivetWeb's threads take up to two seconds to notice a stop.
  // The state is already on disk.
  std::exit(EXIT_SUCCESS);  // NOLINT(concurrency-mt-unsafe)
}

void collect_once(const runtime::Options& options) {
  pthread_sigmask(SIG_UNBLOCK, &kReloadSignals, nullptr);
  std::optional<AtomicFile> file;
  if (!options.output_file.empty()) {
    file.emplace(options.output_file, AtomicFile::Kind::kOutput).check_writable();
  }
  runtime::Exporter exporter(options, real_hardware(), system_clock());
  const metrics::Expositions parts = exporter.collect_once();
  if (!file) {
    metrics::write_text(parts, write_to_standard_output);
    return;
  }
  metrics::write_text(parts, [&](std::string_view text) {
    file->write(text);
    return true;
  });
  file->commit();
}

void run(const std::vector<std::string>& arguments) {
  // A reload that is asked for during start-up waits until that is over.
  pthread_sigmask(SIG_BLOCK, &kReloadSignals, nullptr);
  const runtime::Options options = runtime::parse_options(arguments, collectors::all_collectors());
  log::set_level(options.log_level);
  for (const std::string& warning : options.warnings) {
    log::warn("{}", warning);
  }
  if (!options.message.empty()) {
    write_to_standard_output(options.message);
  } else if (options.once) {
    collect_once(options);
  } else {
    serve_until_signalled(options);
  }
}

}  // namespace
}  // namespace ibscope

int main(int argc, char** argv) {
  try {
    if (const std::optional<int> status = ibscope::run_walker_if_asked(argc, argv)) {
      return *status;
    }
    ibscope::return_large_blocks_at_once();
    // Exceeding the file size limit then fails the write, like a full disk, and does not kill the process.
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (const std::optional<int> status = ibscope::cli::run_command_if_asked(arguments)) {
      return *status;
    }
    ibscope::run(arguments);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "ibscope: %s\n", ibscope::printable(error.what()).c_str()));
    return EXIT_FAILURE;
  }
}
