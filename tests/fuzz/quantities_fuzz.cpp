// Uses: base
#include <cstdlib>

#include "base/quantities.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace poolbench::detail;
  try {
    const auto duration = parse_duration("x", {bytes, size});
    if (parse_duration("x", spell_duration(duration)) != duration) std::abort();
  } catch (const UsageError&) {
    return 0;
  }
  return 0;
}
