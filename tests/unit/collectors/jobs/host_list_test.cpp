#include "collectors/jobs/host_list.h"

#include <gtest/gtest.h>

#include "support/error.h"

namespace ibscope::test {
namespace {

// The hosts with a space after each, or the error.
std::string expanded_hosts(std::string_view list, size_t max_hosts = 1000) {
  try {
    std::string text;
    const collectors::HostList hosts(list, max_hosts);
    for (size_t number = 0; number < hosts.size(); ++number) {
      text += hosts.name(number) + ' ';
    }
    return text;
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(HostList, ExpandsNamesAndRanges) {
  EXPECT_EQ(expanded_hosts("login"), "login ");
  EXPECT_EQ(expanded_hosts("a,n[1-3,7],b-2.example"), "a n1 n2 n3 n7 b-2.example ");
  EXPECT_EQ(expanded_hosts("n[1-2]-ib"), "n1-ib n2-ib ");
}

TEST(HostList, PadsToTheWidthOfARangesFirstNumber) {
  EXPECT_EQ(expanded_hosts("n[008-010]"), "n008 n009 n010 ");
  EXPECT_EQ(expanded_hosts("n[9-10,01,0]"), "n9 n10 n01 n0 ");
  EXPECT_EQ(expanded_hosts("n[099-100]"), "n099 n100 ");
}

TEST(HostList, MultipliesSeveralAndNestedBrackets) {
  EXPECT_EQ(expanded_hosts("r[1-2]n[01,03],x"), "r1n01 r1n03 r2n01 r2n03 x ");
  EXPECT_EQ(expanded_hosts("n[1[0-1],[3-4],9]"), "n10 n11 n3 n4 n9 ");
}

TEST(HostList, HoldsToItsLimitWithoutOverflowing) {
  EXPECT_EQ(collectors::HostList("r[1-10]n[1-10]", 100).size(), 100);
  for (const char* list : {"r[1-10]n[1-10],x", "n[0-100]", "n[0-999999999999999999]",
                           "[1-64][1-64][1-64][1-64][1-64][1-64][1-64][1-64][1-64][1-64][1-64]"}) {
    EXPECT_NE(expanded_hosts(list, 100).find("more than the 100 hosts"), std::string::npos) << list;
  }
}

TEST(HostList, RefusesMorePartsThanItsLimitThoughTheHostsAreFew) {
  std::string list = "n";
  for (int host = 0; host < 30'000; ++host) {
    list += ",n[1][2][3][4]";
  }
  EXPECT_TRUE(expanded_hosts(list, 100'000).ends_with("has more than 250000 names, numbers and brackets"));
}

TEST(HostList, SaysWhatIsMalformed) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"n[1-2", "[ without a ]"},
      {"n1-2]", "] without a ["},
      {"n[3-1]", "'3-1' where a number or a rising range"},
      {"n[a-c]", "'a-c' where"},
      {"n[1-]", "'1-' where"},
      {"n[0-18446744073709551615]", "rising range"},
      {"n[]", "empty item"},
      {"a,", "empty item"},
      {"", "empty item"},
      {"a/0+b/0", "only letters"},
      {"n[[[[[1]]]]]", "more than 4 deep"},
      {std::string(253, 'n') + "[1]", "more than 253 characters"}};
  for (const auto& [list, problem] : cases) {
    EXPECT_NE(expanded_hosts(list).find(problem), std::string::npos) << expanded_hosts(list);
  }
}

}  // namespace
}  // namespace ibscope::test
