#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <type_traits>

#include <poolbench/context.hpp>
#include <poolbench/detail/request_workload.hpp>
#include <poolbench/detail/workload.hpp>

namespace poolbench::detail {

template <class Body>
concept TaskBody = std::is_invocable_r_v<bool, Body&, std::uint64_t>;

template <class Body>
concept RequestBody = std::is_invocable_r_v<bool, Body&, std::uint64_t, poolbench::Context&>;

template <class Body>
Body make_body([[maybe_unused]] Parameters& parameters) {
  if constexpr (std::constructible_from<Body, Parameters&>) {
    return Body(parameters);
  } else {
    return Body();
  }
}

template <class Body>
void prepare_body([[maybe_unused]] Body& body) {
  if constexpr (requires { body.prepare(); }) body.prepare();
}

/// Makes a workload of a callable that takes the task's number and returns whether it succeeded.
template <class Body>
class UserWorkload final : public Workload {
 public:
  explicit UserWorkload(Parameters& parameters) : body_(make_body<Body>(parameters)) {}

  [[nodiscard]] Shape shape() const override { return {}; }
  void prepare(const Environment& /*environment*/) override { prepare_body(body_); }

  Outcome run(TrackedPool& /*pool*/, std::uint64_t id) override {
    return body_(id) ? Outcome::finished : Outcome::wrong;
  }

 private:
  Body body_;
};

/// The same for a callable that also takes a Context.
template <class Body>
class UserRequests final : public RequestWorkload {
 public:
  explicit UserRequests(Parameters& parameters) : body_(make_body<Body>(parameters)) {}
  // What a cancelled task captured may refer to the body.
  ~UserRequests() override { drop_tasks(); }

  [[nodiscard]] Shape shape() const override {
    Shape shape;
    shape.requests.emplace();
    return shape;
  }
  void prepare(const Environment& /*environment*/) override { prepare_body(body_); }

 private:
  bool begin(std::uint64_t request, poolbench::Context& context) override {
    return body_(request, context);
  }

  Body body_;
};

template <class Body>
bool add_user_workload(const char* name) {
  constexpr bool kMakes =
      std::constructible_from<Body, Parameters&> || std::constructible_from<Body>;
  constexpr bool kRuns = TaskBody<Body> || RequestBody<Body>;
  static_assert(kMakes,
                "a workload needs a default constructor, or one from poolbench::Parameters&");
  static_assert(kRuns,
                "a workload needs bool operator()(std::uint64_t task), with or without a "
                "poolbench::Context& as its second argument");
  if constexpr (kMakes && kRuns) {
    WorkloadKind kind = WorkloadKind::cpu;
    int version = 1;
    const char* description = "A workload of this runner";
    if constexpr (requires { Body::waits; }) kind = Body::waits ? WorkloadKind::io : kind;
    if constexpr (requires { Body::version; }) version = Body::version;
    if constexpr (requires { Body::description; }) description = Body::description;
    using Made = std::conditional_t<TaskBody<Body>, UserWorkload<Body>, UserRequests<Body>>;
    add_workload<Made>(name, kind, version, description, /*from_user=*/true);
  }
  return true;
}

}  // namespace poolbench::detail
