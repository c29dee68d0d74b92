#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <type_traits>

#include <poolbench/detail/workload.hpp>

namespace poolbench::detail {

/// Makes a workload of a callable that takes the task's number and returns whether it succeeded.
template <class Body>
class UserWorkload final : public Workload {
 public:
  explicit UserWorkload(Parameters& parameters) : body_(make_body(parameters)) {}

  [[nodiscard]] Shape shape() const override { return {}; }

  void prepare(const Environment& /*environment*/) override {
    if constexpr (requires { body_.prepare(); }) body_.prepare();
  }

  Outcome run(TrackedPool& /*pool*/, std::uint64_t id) override {
    return body_(id) ? Outcome::finished : Outcome::wrong;
  }

 private:
  static Body make_body([[maybe_unused]] Parameters& parameters) {
    if constexpr (std::constructible_from<Body, Parameters&>) {
      return Body(parameters);
    } else {
      return Body();
    }
  }

  Body body_;
};

template <class Body>
bool add_user_workload(const char* name) {
  constexpr bool kMakes =
      std::constructible_from<Body, Parameters&> || std::constructible_from<Body>;
  constexpr bool kRuns = std::is_invocable_r_v<bool, Body&, std::uint64_t>;
  static_assert(kMakes,
                "a workload needs a default constructor, or one from poolbench::Parameters&");
  static_assert(kRuns, "a workload needs bool operator()(std::uint64_t task)");
  if constexpr (kMakes && kRuns) {
    WorkloadKind kind = WorkloadKind::cpu;
    int version = 1;
    const char* description = "A workload of this runner";
    if constexpr (requires { Body::waits; }) kind = Body::waits ? WorkloadKind::io : kind;
    if constexpr (requires { Body::version; }) version = Body::version;
    if constexpr (requires { Body::description; }) description = Body::description;
    add_workload<UserWorkload<Body>>(name, kind, version, description);
  }
  return true;
}

}  // namespace poolbench::detail
