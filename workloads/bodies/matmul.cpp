#include <bit>
#include <numeric>
#include <vector>

#include "base/random.hpp"
#include "base/usage_error.hpp"
#include "workloads/bodies/fork_join_workload.hpp"

namespace poolbench::detail {
namespace {

// Entries are small whole numbers, so that every sum is exact in a float.
class MatmulWorkload final : public ForkJoinWorkload {
 public:
  explicit MatmulWorkload(Parameters& parameters)
      : size_(parameters.integer("n", 512, 8, 1024)),
        block_(parameters.integer("block", std::min<std::int64_t>(32, std::int64_t(size_)), 4,
                                  std::int64_t(size_))) {
    if (!std::has_single_bit(size_) || !std::has_single_bit(block_)) {
      throw UsageError("matmul:n and matmul:block must be powers of two");
    }
  }

  void prepare(const Environment& environment) override {
    a_.clear();
    b_.clear();
    for (std::size_t i = 0; i < size_ * size_; ++i) {
      a_.push_back(static_cast<float>(draw(environment.seed, i) % 4));
      b_.push_back(static_cast<float>(draw(~environment.seed, i) % 4));
    }
    // The product's row sums are A times the row sums of B, which takes only n² steps.
    const std::vector<float> b_sums = row_sums(b_);
    expected_sums_.resize(size_);
    for (std::size_t row = 0; row < size_; ++row) {
      expected_sums_[row] =
          std::inner_product(b_sums.begin(), b_sums.end(), &a_[row * size_], 0.0F);
    }
  }

  Outcome run(TrackedPool& pool, std::uint64_t /*id*/) override {
    std::vector<float> product(size_ * size_);
    const std::uint64_t across = size_ / block_;
    const std::uint64_t blocks = across * across * across;
    const Matmul problem{a_.data(), b_.data(), product.data(), size_, size_, block_};
    return pool.solve(problem, blocks) == blocks && row_sums(product) == expected_sums_
               ? Outcome::finished
               : Outcome::wrong;
  }

 private:
  [[nodiscard]] std::vector<float> row_sums(const std::vector<float>& matrix) const {
    std::vector<float> sums(size_);
    for (std::size_t row = 0; row < size_; ++row) {
      const float* start = &matrix[row * size_];
      sums[row] = std::reduce(start, start + size_);
    }
    return sums;
  }

  std::size_t size_;
  std::size_t block_;
  std::vector<float> a_;
  std::vector<float> b_;
  std::vector<float> expected_sums_;
};

const bool kMatmulAdded = add_workload<MatmulWorkload>(
    "matmul", WorkloadKind::cpu, 1, "Fork-join: multiplies two matrices block by block");

}  // namespace

[[gnu::noinline]] void Matmul::multiply_block() const {
  for (std::size_t row = 0; row < size; ++row) {
    for (std::size_t k = 0; k < size; ++k) {
      const float factor = a[row * stride + k];
      for (std::size_t column = 0; column < size; ++column) {
        product[row * stride + column] += factor * b[k * stride + column];
      }
    }
  }
}

}  // namespace poolbench::detail
