// Splits a plan among machines.
#pragma once

#include "harness/model/plan.hpp"

namespace poolbench::detail {

/// From "2/3". Throws UsageError.
ShardNumber parse_shard(const std::string& text);

/// The part of an outline that one shard measures, with its share of the budget. Every machine that
/// has the same outline splits it alike.
Plan take_shard(Plan whole, ShardNumber which);

}  // namespace poolbench::detail
