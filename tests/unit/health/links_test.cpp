#include "staged_state.h"

namespace ibscope::test {
namespace {

class LinkFindings : public StagedState {};

TEST_F(LinkFindings, AModelAtHalfRateIsOneNote) {
  for (const char* leaf : {"leaf0", "leaf1"}) {
    for (const int number : {3, 4}) {
      const PortId port = sketch.id(leaf, number);
      sketch.port(port).rate = sketch.peer(port).rate = {Speed::kEdr, 4};
    }
  }
  give_topology(sketch.topology());
  ASSERT_EQ(kinds(), Kinds{"model_at_half_rate"});
  const health::Finding note = report().findings[0];
  EXPECT_EQ(note.severity, health::Severity::kNote);
  EXPECT_NE(note.summary.find("run at 4xEDR although 4xHDR is enabled: 4 ports"), std::string::npos);
}

}  // namespace
}  // namespace ibscope::test
