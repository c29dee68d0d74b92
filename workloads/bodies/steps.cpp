// sequence = term { ">" term }
// term     = N "*" term | "(" sequence ")" | NAME "(" arguments ")"
#include "workloads/bodies/steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/quantities.hpp"
#include "workloads/core/spread.hpp"

namespace poolbench::detail {
namespace {

std::size_t most_steps(const RequestStep& step) {
  std::size_t count = step.parts.empty() ? 1 : 0;
  for (const RequestStep& part : step.parts) {
    const std::size_t its = part.copies * most_steps(part);
    count = step.kind == RequestStep::Kind::oneof ? std::max(count, its) : count + its;
  }
  return count;
}

class StepsParser {
 public:
  StepsParser(std::string what, std::string text)
      : what_(std::move(what)), text_(std::move(text)) {}

  RequestSteps parse() {
    if (text_.size() > kLongestStepsText) {
      fail(kLongestStepsText,
           fmt::format("it is over the limit of {} characters", kLongestStepsText));
    }
    RequestStep root = sequence(0);
    if (here() < text_.size()) fail(here(), "expected '>' or the end");
    return {std::move(root), std::move(locks_)};
  }

 private:
  using Kind = RequestStep::Kind;

  RequestStep sequence(int depth) {
    const std::size_t start = here();
    RequestStep whole{.kind = Kind::sequence};
    do {
      whole.parts.push_back(term(depth));
    } while (accept('>'));
    return whole.parts.size() == 1 ? std::move(whole.parts.front())
                                   : bounded(std::move(whole), start);
  }

  RequestStep term(int depth) {
    const std::size_t start = here();
    if (depth > kDeepestSteps) {
      fail(start, fmt::format("it nests over the limit of {} levels", kDeepestSteps));
    }
    if (accept('(')) return closed(sequence(depth + 1), "expected '>' or ')'");
    const std::string name = word();
    if (name.empty()) fail(start, "expected a step, such as cpu(10us)");
    if (accept('*')) {
      RequestStep all{.kind = Kind::all};
      const auto copies =
          at(start, [&] { return parse_integer("a count", name, 1, kWidestFanOut); });
      add_branch(all, term(depth + 1), copies, start);
      return all;
    }
    if (std::isdigit(static_cast<unsigned char>(name.front())) != 0) {
      fail(start, "expected a step, such as cpu(10us) or 3*cpu(10us)");
    }
    constexpr std::array kNames{"cpu", "wait", "io", "lock", "all", "oneof"};
    constexpr std::array kKinds{Kind::cpu,  Kind::wait, Kind::io,
                                Kind::lock, Kind::all,  Kind::oneof};
    const Kind kind = kKinds.at(at(start, [&] { return parse_name<int>("step", name, kNames); }));
    if (!accept('(')) fail(here(), "expected '('");
    if (kind != Kind::all && kind != Kind::oneof) return closed(timed(kind), "expected ')'");
    return closed(kind == Kind::all ? branches(depth + 1, start) : choices(depth + 1, start),
                  "expected '>', ',' or ')'");
  }

  RequestStep timed(Kind kind) {
    RequestStep step{.kind = kind};
    step.time = at(here(), [&] { return parse_duration("a time", word(), {}, kLongestMean); });
    if (kind != Kind::lock) return step;
    const bool named = accept(',');
    const std::string name = named ? normalized(word()) : "";
    if (named && name.empty()) fail(here(), "expected a lock's name");
    step.lock = std::ranges::find(locks_, name) - locks_.begin();
    if (step.lock == locks_.size()) locks_.push_back(name);
    return step;
  }

  RequestStep branches(int depth, std::size_t start) {
    RequestStep all{.kind = Kind::all};
    do {
      add_branch(all, sequence(depth), 1, start);
    } while (accept(','));
    return all;
  }

  RequestStep choices(int depth, std::size_t start) {
    RequestStep oneof{.kind = Kind::oneof};
    double total = 0;
    do {
      const double share = at(here(), [&] { return parse_percent("a share", word(), 100); });
      if (!accept(':')) fail(here(), "expected ':'");
      oneof.parts.push_back(sequence(depth));
      total += oneof.parts.back().share = share;
    } while (accept(','));
    // Three times 33.3% will do. A missing bracket or comma is the likelier mistake.
    if (std::abs(total - 1) > 0.005 && text_[here()] == ')') {
      fail(start, fmt::format("the shares add up to {:g}%, not to 100%", 100 * total));
    }
    for (RequestStep& part : oneof.parts) part.share /= total;
    return oneof;
  }

  void add_branch(RequestStep& all, RequestStep branch, std::size_t copies, std::size_t start) {
    std::vector<RequestStep> parts;
    if (branch.kind == Kind::all) {
      parts = std::move(branch.parts);
    } else {
      parts.push_back(std::move(branch));
    }
    for (RequestStep& part : parts) {
      part.copies *= copies;
      all.parts.push_back(std::move(part));
    }
    std::size_t width = 0;
    for (const RequestStep& part : all.parts) width += part.copies;
    if (width > kWidestFanOut) {
      fail(start, fmt::format("it fans out over the limit of {} tasks", kWidestFanOut));
    }
    all = bounded(std::move(all), start);
  }

  [[nodiscard]] RequestStep bounded(RequestStep step, std::size_t start) const {
    if (most_steps(step) <= kMostSteps) return step;
    fail(start, fmt::format("a request would be over the limit of {} steps", kMostSteps));
  }

  RequestStep closed(RequestStep step, const char* otherwise) {
    if (!accept(')')) fail(here(), otherwise);
    return step;
  }

  std::size_t here() { return at_ = std::min(text_.find_first_not_of(kBlanks, at_), text_.size()); }

  bool accept(char sign) {
    if (here() == text_.size() || text_[at_] != sign) return false;
    ++at_;
    return true;
  }

  // All up to the next sign, without blanks at either end.
  std::string word() {
    const std::size_t start = here();
    at_ = std::min(text_.find_first_of("(),:*>", start), text_.size());
    const std::string typed = text_.substr(start, at_ - start);
    return typed.substr(0, typed.find_last_not_of(kBlanks) + 1);
  }

  template <class Read>
  std::invoke_result_t<Read> at(std::size_t place, Read read) {
    try {
      return read();
    } catch (const UsageError& error) {
      fail(place, error.what());
    }
  }

  // In one line, since only that much of a runner's complaint reaches a gate.
  [[noreturn]] void fail(std::size_t place, const std::string& problem) const {
    constexpr std::size_t kShown = 40;
    const auto inside_letter = [](char byte) { return (byte & 0xc0) == 0x80; };
    const auto whole_letter = [&](std::size_t offset) {
      while (offset < text_.size() && inside_letter(text_[offset])) ++offset;
      return std::min(offset, text_.size());
    };
    place = whole_letter(place);
    const std::size_t from = whole_letter(place - std::min(place, kShown));
    const std::size_t to = whole_letter(place + kShown);
    const std::string before = text_.substr(0, place);
    std::string message =
        fmt::format("{}, at character {} of '{}{}[here]{}{}': {}", what_,
                    1 + std::ssize(before) - std::ranges::count_if(before, inside_letter),
                    from > 0 ? "..." : "", before.substr(from), text_.substr(place, to - place),
                    to < text_.size() ? "..." : "", problem);
    std::ranges::replace_if(message, [](unsigned char byte) { return byte < ' '; }, ' ');
    throw UsageError(message);
  }

  static constexpr const char* kBlanks = " \t\r\n";

  std::string what_;
  std::string text_;
  std::size_t at_ = 0;
  std::vector<std::string> locks_;
};

}  // namespace

RequestSteps parse_steps(const std::string& what, const std::string& text) {
  return StepsParser(what, text).parse();
}

}  // namespace poolbench::detail
