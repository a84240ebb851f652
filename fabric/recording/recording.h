#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "fabric/discovery/raw_topology.h"
#include "fabric/mad/local_port.h"
#include "fabric/mad/mad_class.h"
#include "fabric/mad/observer.h"
#include "fabric/mad/request.h"
#include "fabric/model/counter.h"
#include "fabric/model/file_origin.h"
#include "fabric/model/job_copy.h"

namespace ibscope {

// What a device answered to one Get. It has no MAD header, and so no place for the request's key.
struct RecordedReply {
  MadClass mad_class = MadClass::kPerf;
  Lid lid = 0;
  uint16_t attribute = 0;
  uint32_t modifier = 0;
  Payload payload = {};
  ReplyKind kind = ReplyKind::kOk;  // kOk, kUnsupported, kRejected or kBusy.
  Duration time = {};               // Since the recording began.
  std::string data = {};            // The attribute's bytes. Zeros at the end may be left out.
};

// One run of one collector.
struct RecordedRun {
  std::string collector;
  Duration started = {};  // Since the recording began.
  std::vector<RecordedReply> replies = {};
  // The counters that a sweep's replies give as zero because ibdiagnet's file lacks them.
  std::map<PortId, CounterSet> unknown_counters = {};
};

// A fabric as a file tells of it: a capture, or what ibdiagnet wrote. The collectors run on it as on a
// fabric, in the order of `runs`, with every SMP sent by LID.
struct Recording {
  FileOrigin origin = {};  // `taken` is when the recording began.
  std::string fabric_name = {};
  LocalPort own_port = {};
  RawTopology walk = {};
  std::vector<RecordedRun> runs = {};
  // These answer any run that has no reply of its own to the request, at any time and however often.
  std::vector<RecordedReply> standing_replies = {};
  // Otherwise a request that has no reply is met with silence.
  bool refuses_the_rest = false;
  // Why a collector has no runs, where that is worth more than "it was off": "the file has no PM_INFO
  // section".
  std::map<std::string, std::string> gaps = {};

  std::vector<std::string> flags = {};  // Those of the capture that bear on what was asked or what it means.
  std::map<Guid, std::string> names = {};  // From the node name map.
  std::vector<JobCopy> jobs = {};

  bool has_run_of(std::string_view collector) const {
    return std::any_of(runs.begin(), runs.end(),
                       [&](const RecordedRun& run) { return run.collector == collector; });
  }
};

// Says why a collector has no runs, in words that can follow "and" or stand in brackets.
inline std::string why_not_recorded(const Recording& recording, const std::string& collector) {
  const auto gap = recording.gaps.find(collector);
  if (gap != recording.gaps.end()) {
    return gap->second;
  }
  return recording.origin.kind == FileOrigin::Kind::kCapture
             ? "the capture was taken without --collector." + collector
             : "ibscope takes no such data from ibdiagnet";
}

}  // namespace ibscope
