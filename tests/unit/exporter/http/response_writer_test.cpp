#include "exporter/http/response_writer.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

namespace ibscope::http {
namespace {

HttpResponse streamed(const std::vector<std::string>& pieces) {
  return {.stream = [&pieces](const metrics::Sink& sink) {
    return std::all_of(pieces.begin(), pieces.end(), sink);
  }};
}

std::vector<std::string> writes_of(const HttpResponse& response, Framing framing) {
  std::vector<std::string> writes;
  write_response(response, "OK", framing, [&](std::string_view bytes) {
    writes.emplace_back(bytes);
    return true;
  });
  return writes;
}

std::string body_in(const std::vector<std::string>& writes) {
  const std::string all = std::accumulate(writes.begin(), writes.end(), std::string());
  return all.substr(all.find("\r\n\r\n") + 4);
}

TEST(ResponseWriter, FramesTheBodyAsTheClientCanReadIt) {
  const std::vector<std::string> pieces{"ab", "", "c"};
  EXPECT_EQ(body_in(writes_of(streamed(pieces), {})), "2\r\nab\r\n1\r\nc\r\n0\r\n\r\n");
  EXPECT_EQ(body_in(writes_of(streamed(pieces), {.may_chunk = false})), "abc");
  EXPECT_EQ(body_in(writes_of(streamed(pieces), {.with_body = false})), "");
}

TEST(ResponseWriter, MakesNoSmallWriteButTheLast) {
  const std::vector<std::string> pieces{"a", std::string(0x50001, 'b'), std::string(0x10000, 'c')};
  const std::vector<std::string> writes = writes_of(streamed(pieces), {});
  EXPECT_TRUE(body_in(writes) ==
              "1\r\na\r\n50001\r\n" + pieces[1] + "\r\n10000\r\n" + pieces[2] + "\r\n0\r\n\r\n");
  for (size_t index = 0; index + 1 < writes.size(); ++index) {
    EXPECT_TRUE(writes[index].size() >= 16384 && writes[index].size() <= 131072) << writes[index].size();
  }
}

}  // namespace
}  // namespace ibscope::http
