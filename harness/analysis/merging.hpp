// Joins the shards of a plan. Each is analysed alone, so no figure rests on two machines.
#pragma once

#include <string>
#include <vector>

#include "harness/model/results.hpp"

namespace poolbench::detail {

struct ShardRun {
  std::string folder;
  Run run;
};

/// Throws UsageError, naming every shard that is missing, repeated, unfinished or foreign.
Results merge_shards(const std::vector<ShardRun>& shards);

}  // namespace poolbench::detail
