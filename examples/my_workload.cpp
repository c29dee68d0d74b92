// A task body of your own: --workloads sort:size=5000
#include <algorithm>
#include <cstdint>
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
