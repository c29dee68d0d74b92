#include <fmt/format.h>

#include <boost/version.hpp>

#include <poolbench/detail/pool_entry.hpp>

#include "pools/adapters/asio.hpp"

namespace poolbench::detail {
namespace {

struct RegisteredAsio : AsioAdapter {
  using AsioAdapter::AsioAdapter;

  static constexpr const char* description = "Boost.Asio's thread_pool";
  static constexpr PoolTraits traits{.drains = true, .keeps_order = true};
};

const bool kAsioAdded = add_pool<RegisteredAsio>(
    "asio", Origin::peer,
    fmt::format("{}.{}", BOOST_VERSION / 100'000, BOOST_VERSION / 100 % 1000));

}  // namespace
}  // namespace poolbench::detail
