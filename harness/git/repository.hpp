// The git repository around the current folder. Nothing here writes to it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/child.hpp"

namespace poolbench::detail {

inline constexpr std::size_t kMostCommits = 100'000;

struct Commit {
  std::string hash;
  std::string subject{};

  [[nodiscard]] std::string short_hash() const { return hash.substr(0, 12); }
};

/// For a tool that works in `folder`. It lacks the variables by which a git hook would lead it to
/// the user's repository and index.
ToolSetting away_from_repository(const std::filesystem::path& folder);

/// All of its functions throw UsageError, with what git said.
class Repository {
 public:
  Repository();

  /// The current folder, from the top of the working tree.
  [[nodiscard]] const std::filesystem::path& prefix() const { return prefix_; }
  [[nodiscard]] const std::filesystem::path& top() const { return top_; }

  [[nodiscard]] bool has(const std::string& ref) const;
  [[nodiscard]] Commit resolve(const std::string& ref) const;

  /// The first-parent line of `A..B`, oldest first, after the commit that it grows from. `A` alone
  /// is `A..HEAD`.
  [[nodiscard]] std::vector<Commit> range(const std::string& text) const;

  /// The hash of a tree, and the folder with those of its objects that the repository lacks.
  struct Tree {
    std::string hash;
    std::filesystem::path objects{};
  };

  [[nodiscard]] Tree tree_of(const Commit& commit) const;

  /// The working tree as it is, without what git ignores, and without new files under `outputs`.
  /// `scratch` is an empty folder.
  [[nodiscard]] Tree snapshot(const std::filesystem::path& scratch,
                              const std::vector<std::filesystem::path>& outputs) const;

  /// Makes `folder` a clone whose HEAD is `commit` and whose files are those of `tree`. Submodules
  /// come from the working tree's own, so nothing is fetched.
  void copy_to(const std::filesystem::path& folder, const Commit& commit, const Tree& tree) const;

 private:
  explicit Repository(const std::filesystem::path& folder);

  [[nodiscard]] ToolSetting with_own_index(const std::filesystem::path& index,
                                           const std::filesystem::path& objects) const;

  std::filesystem::path top_;
  std::filesystem::path prefix_;
  std::filesystem::path objects_;
  std::filesystem::path index_;
};

}  // namespace poolbench::detail
