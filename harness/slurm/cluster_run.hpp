// The procedure of `run --slurm`. docs/many-machines.md describes its folder.
#pragma once

#include <optional>

#include "harness/sweep/run.hpp"

namespace poolbench::detail {

/// Whether `run --slurm` began this folder.
bool holds_cluster_run(const std::filesystem::path& folder);

/// Submits the shards that are not done, waits for them, and merges. A run that is resumed knows
/// its number of shards. Throws Interrupted once its jobs are cancelled.
Results run_on_cluster(const RunRequest& request, std::optional<unsigned> shards);

}  // namespace poolbench::detail
