#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "collectors/all.h"
#include "exporter/cli/commands.h"
#include "exporter/http/routes.h"
#include "exporter/http/server.h"
#include "exporter/runtime/command_line.h"
#include "exporter/runtime/exit_guard.h"
#include "exporter/runtime/exporter.h"
#include "exporter/runtime/version.h"
#include "fabric/discovery/walker.h"
#include "fabric/sysfs/kept_files.h"
#include "support/atomic_file.h"
#include "support/file.h"
#include "support/memory.h"
#include "support/standard_error.h"
#include "support/text.h"
#include "support/thread.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;

constexpr Duration kTimeToFinishResponses = 500ms;
constexpr Duration kTimeForLastLogLine = 500ms;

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

// Returns true for SIGHUP, and false for a signal to stop.
bool wait_for_reload_or_stop() {
  const sigset_t signals = signal_set({SIGHUP, SIGTERM, SIGINT});
  int signal = 0;
  sigwait(&signals, &signal);
  return signal == SIGHUP;
}

void reload_files(runtime::Exporter& exporter, http::WebSecurity& security) {
  exporter.instruments().reloading();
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
  runtime::set_forced_exit_status(EXIT_SUCCESS);
  std::optional<runtime::ExitAtOnceOnSignal> loading(std::in_place);
  http::WebSecurity security(options.web_config_file);
  runtime::Exporter exporter(options, real_hardware(), system_clock());
  loading.reset();

  http::Server server(
      options.listen_addresses, options.web_limits, security,
      {.respond = [&](const http::HttpRequest& request) { return http::route(exporter, request); },
       .count_drop = [&](http::Drop drop) { exporter.instruments().dropped_client(drop); }});
  try {
    exporter.start();
  } catch (const NoThread& error) {
    throw Error(http::explain_lack_of_threads(error.what()));
  }
  for (const std::string& address : server.addresses()) {
    log::info("ibscope {} listening on {} ({})", runtime::version(), address, security.describe());
  }
  // If a reload hangs, the exit guard ends the process in this thread's place.
  while (wait_for_reload_or_stop()) {
    reload_files(exporter, security);
  }

  runtime::exit_soon_regardless();
  log::info("stopping");
  server.drain(kTimeToFinishResponses);
  exporter.stop();
  standard_error::flush(kTimeForLastLogLine);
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
  std::optional<runtime::ExitAtOnceOnSignal> interruptible(std::in_place);
  runtime::Exporter exporter(options, real_hardware(), system_clock());
  const metrics::Expositions parts = exporter.collect_once();
  standard_error::flush();
  // If a signal has cut the collectors short, the process ends here and prints nothing.
  interruptible.reset();
  if (!file) {
    interruptible.emplace();
    metrics::write_text(parts, write_to_standard_output);
    return;
  }
  metrics::write_text(parts, [&](std::string_view text) {
    file->write(text);
    return true;
  });
  file->commit();
}

runtime::Options read_options(const std::vector<std::string>& arguments) {
  // This reads the key file.
  const runtime::ExitAtOnceOnSignal loading;
  return runtime::parse_options(arguments, collectors::all_collectors());
}

void run(const std::vector<std::string>& arguments) {
  // A reload that is asked for during start-up waits until that is over.
  pthread_sigmask(SIG_BLOCK, &kReloadSignals, nullptr);
  runtime::guard_exit({SIGTERM, SIGINT});
  standard_error::never_block();
  const runtime::Options options = read_options(arguments);
  log::set_level(options.log_level);
  runtime::log_warnings(options.warnings);
  if (!options.message.empty()) {
    write_to_standard_output(options.message);
  } else if (options.once) {
    collect_once(options);
  } else {
    serve_until_signalled(options);
  }
}

int run_to_exit_status(int argc, char** argv) {
  try {
    if (const std::optional<int> status = run_walker_if_asked(argc, argv)) {
      return *status;
    }
    return_large_blocks_at_once();
    sysfs::make_room_for_kept_files();
    // Exceeding the file size limit then fails the write, like a full disk, and does not kill the process.
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (const std::optional<int> status = cli::run_command_if_asked(arguments)) {
      return *status;
    }
    run(arguments);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    runtime::set_forced_exit_status(EXIT_FAILURE);
    static_cast<void>(std::fputs(("ibscope: " + printable(error.what()) + '\n').c_str(), stderr));
    return EXIT_FAILURE;
  }
}

}  // namespace
}  // namespace ibscope

int main(int argc, char** argv) {
  const int status = ibscope::run_to_exit_status(argc, argv);
  ibscope::standard_error::flush();
  return status;
}
