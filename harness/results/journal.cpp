#include "harness/results/journal.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <fstream>

#include "base/usage_error.hpp"

namespace poolbench::detail {

Journal::Journal(const std::filesystem::path& path)
    : failure_("cannot write " + path.string()),
      file_(or_throw(open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666),
                     failure_.c_str())) {
  if (flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw UsageError("another run is writing to " + path.string());
  }
  std::ifstream stream(path);
  off_t whole_bytes = 0;
  for (std::string line; std::getline(stream, line) && !stream.eof();) {
    lines_.push_back(Json::parse(line, nullptr, false));
    if (!lines_.back().is_object()) {
      throw UsageError(fmt::format("{} is damaged at line {}", path.string(), lines_.size()));
    }
    whole_bytes += static_cast<off_t>(line.size()) + 1;
  }
  or_throw(ftruncate(file_.get(), whole_bytes), failure_.c_str());
}

void Journal::append(const Json& line) {
  file_.write_all(json_text(line) + '\n', failure_);
  or_throw(fdatasync(file_.get()), failure_.c_str());
}

}  // namespace poolbench::detail
