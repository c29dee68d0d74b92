// The threads of this process.
#pragma once

#include <filesystem>

namespace poolbench::detail {

/// A listing of the folder can skip a live thread while another one ends, but its count of links,
/// one for each thread and two of its own, is exact.
inline unsigned count_threads() { return std::filesystem::hard_link_count("/proc/self/task") - 2; }

}  // namespace poolbench::detail
