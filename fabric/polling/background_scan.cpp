#include "fabric/polling/background_scan.h"

#include <algorithm>

#include "fabric/mad/smp_attributes.h"

namespace ibscope {
namespace {

// Enough to spread requests over many switches, and little to hold in memory or lose to a deadline.
constexpr size_t kPortsPerScanGroup = 1024;
constexpr std::chrono::hours kLongestPauseAfterSilence{2};
// Only new firmware ends a refusal.
constexpr std::chrono::hours kPauseAfterRefusal{24};

}  // namespace

BackgroundScan::Result BackgroundScan::run(const Scope& scope, Reader& reader) {
  const std::vector<Contact> contacts = due_contacts(scope);
  Result result;
  for (size_t start = 0, end = 0; start < contacts.size() && result.finished; start = end) {
    for (size_t ports = 0; end < contacts.size() && ports < kPortsPerScanGroup; ++end) {
      ports += contacts[end].ports.size();
    }
    visit(std::span(contacts).subspan(start, end - start), scope, reader, result);
    if (!result.finished) {
      // A group that cannot be read even in a whole run must not block the others for ever.
      resume_at_ = contacts[start == 0 ? end % contacts.size() : start].id;
    }
  }
  return result;
}

std::vector<Contact> BackgroundScan::due_contacts(const Scope& scope) {
  const TimePoint now = clock_.now();
  std::map<PauseKey, GrowingPause> pauses;
  std::vector<Contact> due;
  for (Contact& contact : contacts_of(scope.topology)) {
    const auto paused = pauses.insert(pauses_.extract({contact.id, contact.lid})).position;
    if ((paused == pauses.end() || paused->second.is_over(now)) &&
        !was_missed(contact, scope.topology, scope.sweep)) {
      due.push_back(std::move(contact));
    }
  }
  pauses_ = std::move(pauses);
  const auto first = std::partition_point(due.begin(), due.end(),
                                          [this](const Contact& contact) { return contact.id < resume_at_; });
  std::rotate(due.begin(), first, due.end());
  return due;
}

void BackgroundScan::visit(std::span<const Contact> group, const Scope& scope, Reader& reader,
                           Result& result) {
  std::vector<Response> responses(group.size(), Response::kNotAsked);
  if (!reader.read(group, responses)) {
    result.finished = false;
    return;
  }
  // Replies carry no GUID. Asking afterwards also catches a LID that changed hands during the reading.
  std::vector<bool> stranger(group.size());
  Batch identities(
      [&](const Request& request, const Reply& reply) {
        if (reply.ok()) {
          stranger[request.tag] = !group[request.tag].is_described_by(NodeInfo::decode(reply.data));
        } else {
          responses[request.tag] = Response::kIgnored;
        }
      },
      Priority::kBackground);
  if (scope.smp != nullptr) {
    for (size_t member = 0; member < group.size(); ++member) {
      if (responses[member] == Response::kAnswered || responses[member] == Response::kRefused) {
        identities.add({.lid = group[member].lid, .attribute = smp_attribute::kNodeInfo, .tag = member});
      }
    }
    if (!scope.smp->run(identities, scope.deadline)) {
      result.finished = false;
      return;
    }
  }
  for (size_t member = 0; member < group.size(); ++member) {
    if (stranger[member]) {
      result.lid_changed_hands = true;
      continue;
    }
    settle(group[member], responses[member]);
    if (responses[member] != Response::kIgnored) {
      reader.keep(member);
      ++result.contacts_kept;
    }
  }
}

void BackgroundScan::settle(const Contact& contact, Response response) {
  const PauseKey key{contact.id, contact.lid};
  if (response == Response::kIgnored) {
    pauses_[key].fail(clock_.now(),
                      {.first = first_pause_, .longest = kLongestPauseAfterSilence, .failures_forgiven = 1});
  } else if (response == Response::kRefused) {
    pauses_[key].fail(clock_.now(), {.first = kPauseAfterRefusal, .longest = kPauseAfterRefusal});
  } else {
    pauses_.erase(key);
  }
}

}  // namespace ibscope
