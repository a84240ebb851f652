#include <cstdio>
#include <cstdlib>
#include <exception>

#include "lab/packets/trial.h"
#include "support/text.h"

int main(int argc, char** argv) {
  const std::optional<uint64_t> scenarios = argc > 1 ? ibscope::parse_unsigned(argv[1]) : 1200;
  const std::optional<uint64_t> first_seed =
      argc > 2 ? ibscope::parse_unsigned(argv[2]) : ibscope::packets::kFirstReportedSeed;
  if (argc > 3 || !scenarios || *scenarios > UINT32_MAX || !first_seed) {
    static_cast<void>(std::fputs("usage: congestion_accuracy [SCENARIOS [FIRST_SEED]]\n", stderr));
    return EXIT_FAILURE;
  }
  try {
    const std::string report =
        ibscope::packets::accuracy_report(*first_seed, static_cast<unsigned>(*scenarios));
    return std::fputs(report.c_str(), stdout) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "congestion_accuracy: %s\n", error.what()));
    return EXIT_FAILURE;
  }
}
