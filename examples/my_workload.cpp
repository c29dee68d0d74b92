// Workloads of your own: --workloads sort:size=5000,merge-sort
#include <algorithm>
#include <cstdint>
#include <memory>
#include <random>
#include <vector>

#include <poolbench/register.hpp>

class SortTask {
 public:
  static constexpr const char* description = "Sorts random numbers";

  explicit SortTask(poolbench::Parameters& parameters)
      : size_(parameters.integer("size", 1000, 1, 10'000'000)) {}

  // Runs on many workers at once. False marks the trial as wrong.
  bool operator()(std::uint64_t task) const {
    std::vector<std::uint32_t> numbers(size_);
    std::ranges::generate(numbers, std::minstd_rand(task + 1));
    std::ranges::sort(numbers);
    return std::ranges::is_sorted(numbers);
  }

 private:
  std::size_t size_;
};

POOLBENCH_WORKLOAD("sort", SortTask);

struct MergeSortRequest {
  static constexpr const char* description = "Sorts two halves side by side, and merges them";

  bool operator()(std::uint64_t request, poolbench::Context& context) const {
    // The tasks outlive this call, so they share what they work on.
    const auto numbers = std::make_shared<std::vector<std::uint32_t>>(2000);
    std::ranges::generate(*numbers, std::minstd_rand(request + 1));
    const auto middle = numbers->begin() + 1000;
    context.spawn([numbers, middle] { std::sort(numbers->begin(), middle); });
    context.spawn([numbers, middle] { std::sort(middle, numbers->end()); });
    context.then([numbers, middle] {
      std::vector<std::uint32_t> merged(numbers->size());
      std::merge(numbers->begin(), middle, middle, numbers->end(), merged.begin());
      return std::ranges::is_sorted(merged);
    });
    return true;
  }
};

POOLBENCH_WORKLOAD("merge-sort", MergeSortRequest);
