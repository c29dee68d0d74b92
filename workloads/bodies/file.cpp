#include <fcntl.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include <poolbench/detail/workload.hpp>

#include "base/descriptor.hpp"
#include "base/random.hpp"
#include "base/usage_error.hpp"

namespace poolbench::detail {
namespace {

// Each block is filled with a byte of its own. Writes store the same bytes again, so a read is
// checked without any locking.
class FileWorkload final : public Workload {
 public:
  explicit FileWorkload(Parameters& parameters)
      : block_bytes_(parameters.integer("bytes", 4096, 1, 1 << 20)),
        write_share_(parameters.number("writes", 0.25, 0, 1)),
        folder_(parameters.text("dir", "")) {
    if (folder_.empty()) folder_ = std::filesystem::temp_directory_path();
    if (!std::filesystem::is_directory(folder_) || access(folder_.c_str(), W_OK) != 0) {
      throw UsageError("file:dir must be a writable folder, not '" + folder_.string() + "'");
    }
  }

  [[nodiscard]] Shape shape() const override { return {.default_rate = 2000}; }

  void prepare(const Environment& environment) override {
    seed_ = environment.seed;
    std::string path = folder_ / "poolbench-XXXXXX";
    file_ = Descriptor(or_throw(mkostemp(path.data(), O_CLOEXEC), "creating a temporary file"));
    // Without a name the file goes with the process, even after kill -9.
    unlink(path.c_str());
    for (std::size_t block = 0; block < kBlocks; ++block) {
      file_.write_all(content(block), "filling a temporary file");
    }
    or_throw(fsync(file_.get()), "fsync");
  }

  Outcome run(TrackedPool& /*pool*/, std::uint64_t id) override {
    const std::size_t block = draw(seed_, id) % kBlocks;
    const auto offset = static_cast<off_t>(block * block_bytes_);
    std::string bytes(block_bytes_, '\0');
    or_throw(pread(file_.get(), bytes.data(), block_bytes_, offset), "pread");
    if (bytes != content(block)) return Outcome::wrong;
    if (draw_fraction(~seed_, id) < write_share_) {
      const ssize_t written =
          or_throw(pwrite(file_.get(), bytes.data(), block_bytes_, offset), "pwrite");
      if (written != std::ssize(bytes)) return Outcome::wrong;
      or_throw(fdatasync(file_.get()), "fdatasync");
    }
    return Outcome::finished;
  }

 private:
  static constexpr std::size_t kBlocks = 255;

  [[nodiscard]] std::string content(std::size_t block) const {
    return std::string(block_bytes_, static_cast<char>(block + 1));
  }

  std::size_t block_bytes_;
  double write_share_;
  std::filesystem::path folder_;
  std::uint64_t seed_ = 0;
  Descriptor file_;
};

const bool kFileAdded =
    add_workload<FileWorkload>("file", WorkloadKind::io, 1,
                               "Reads a block (from the page cache); some tasks write and sync it");

}  // namespace
}  // namespace poolbench::detail
