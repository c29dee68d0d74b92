// What a request's steps ask of a pool, worked out without running them.
#pragma once

#include <cstdint>
#include <vector>

#include <poolbench/detail/workload.hpp>

#include "workloads/bodies/steps.hpp"
#include "workloads/core/spread.hpp"

namespace poolbench::detail {

struct StepsCost {
  Demand demand{};
  RequestShape shape{};
};

/// With every time at its mean, and each `oneof` weighted by its shares.
StepsCost mean_cost(const RequestSteps& steps);

/// The demands of many requests with times and choices drawn at random; of one if all are alike.
std::vector<Demand> sample_demands(const RequestSteps& steps, const Spread& spread);

/// What the slowest kind of request takes at mean times, with a worker for every task.
std::chrono::nanoseconds longest_path(const RequestStep& step);

/// The part of a `oneof` that a fraction from 0 to 1 falls to.
std::size_t choose_part(const RequestStep& oneof, double fraction);

}  // namespace poolbench::detail
