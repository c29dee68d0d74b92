// Uses: base
#include <algorithm>
#include <cstdlib>

#include "base/quantities.hpp"

namespace {

template <class Check>
void holds_unless_refused(Check check) {
  try {
    if (!check()) std::abort();
  } catch (const poolbench::detail::UsageError&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace poolbench::detail;
  const std::string text(bytes, size);
  holds_unless_refused([&] {
    const auto duration = parse_duration("x", text);
    return parse_duration("x", spell_duration(duration)) == duration;
  });
  holds_unless_refused([&] { return parse_integer("x", text, 0, INT64_MAX) >= 0; });
  for (const auto parse : {parse_number, parse_rate, parse_fraction, parse_factor}) {
    holds_unless_refused([&] { return std::abs(parse("x", text, 0, 1e6) - 5e5) <= 5e5; });
  }
  holds_unless_refused([&] {
    const std::vector<unsigned> counts = parse_counts("x", text, 64);
    return counts.at(0) >= 1 && counts.back() <= 64 && std::ranges::is_sorted(counts);
  });
  holds_unless_refused([&] { return parse_switch("x", text) || !text.empty(); });
  return 0;
}
