// What runners send each other, which may come from different commits: the answers to `list
// --json`, `describe` and `trial`. The questions are in flags.hpp. Decoders throw BadFile.
#pragma once

#include <string>

#include "harness/model/listing.hpp"
#include "harness/model/plan.hpp"
#include "harness/model/trial_record.hpp"

namespace poolbench::detail {

/// Raised only when runners could no longer understand each other. A new key does not raise it, and
/// neither does a new way of measuring, which is a metric's `method`.
inline constexpr int kWireVersion = 1;

std::string encode(const Listing& listing);
/// Of another version of the wire, it reads only that version. It leaves out the workloads.
Listing decode_listing(std::string_view text);

std::string encode(const Plan& plan);
Plan decode_plan(std::string_view text);

std::string encode(const TrialRecord& record);
TrialRecord decode_record(std::string_view text);

}  // namespace poolbench::detail
