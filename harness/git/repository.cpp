#include "harness/git/repository.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/usage_error.hpp"

namespace poolbench::detail {
namespace {

namespace fs = std::filesystem;

ChildResult try_git(const ToolSetting& setting, std::vector<std::string> words) {
  // Each of these would make git write to the repository, or leave files out of a copy.
  words.insert(words.begin(), {"git", "-c", "core.fsmonitor=", "-c", "core.splitIndex=false", "-c",
                               "core.hooksPath=/dev/null"});
  return run_tool(words, std::chrono::hours(1), setting);
}

std::string git(const ToolSetting& setting, const std::vector<std::string>& words) {
  ChildResult result = try_git(setting, words);
  if (!result.succeeded()) {
    throw UsageError(fmt::format("git {} {}", words.front(), result.account()));
  }
  if (result.report.ends_with('\n')) result.report.pop_back();
  return result.report;
}

std::vector<Commit> git_log(const fs::path& top, const std::string& commits, std::size_t most) {
  std::vector<Commit> found;
  for (const std::string& entry : split_at(
           git(away_from_repository(top),
               {"log", "-z", "--no-show-signature", "--first-parent", "--reverse",
                "--encoding=UTF-8", "--format=%H %s", fmt::format("-{}", most), commits, "--"}),
           '\0')) {
    const std::size_t blank = entry.find(' ');
    found.push_back({entry.substr(0, blank), one_line(entry.substr(blank + 1))});
  }
  return found;
}

// Nothing if it names no commit.
std::string commit_hash(const fs::path& top, const std::string& ref) {
  if (ref.starts_with('-')) return "";
  const ChildResult found =
      try_git(away_from_repository(top), {"rev-parse", "--quiet", "--verify", ref + "^{commit}"});
  return found.succeeded() && !found.report.starts_with('^') ? normalized(found.report) : "";
}

}  // namespace

ToolSetting away_from_repository(const fs::path& folder) {
  return {folder, {{"GIT_DIR", {}}, {"GIT_WORK_TREE", {}}, {"GIT_INDEX_FILE", {}}}};
}

Repository::Repository() : Repository(fs::current_path()) {}

Repository::Repository(const fs::path& folder) {
  const ToolSetting here = away_from_repository(folder);
  top_ = git(here, {"rev-parse", "--show-toplevel"});
  prefix_ = git(here, {"rev-parse", "--show-prefix"});
  objects_ = fs::canonical(folder / git(here, {"rev-parse", "--git-path", "objects"}));
  index_ = folder / git(here, {"rev-parse", "--git-path", "index"});
}

bool Repository::has(const std::string& ref) const { return !commit_hash(top_, ref).empty(); }

Commit Repository::resolve(const std::string& ref) const {
  const std::string hash = commit_hash(top_, ref);
  if (hash.empty()) {
    throw UsageError(fmt::format(
        "'{}' is not a commit of this repository; a shallow clone may need git fetch", ref));
  }
  return git_log(top_, hash, 1).at(0);
}

std::vector<Commit> Repository::range(const std::string& text) const {
  if (text.find("...") != std::string::npos) {
    throw UsageError(fmt::format("a range has two dots, as in v1.0..HEAD, not '{}'", text));
  }
  const std::size_t dots = std::min(text.find(".."), text.size());
  const auto end = [&](const std::string& ref) { return resolve(ref.empty() ? "HEAD" : ref).hash; };
  const std::string oldest = end(text.substr(0, dots));
  const std::string newest = end(text.substr(std::min(dots + 2, text.size())));
  std::vector<Commit> commits = git_log(top_, oldest + ".." + newest, kMostCommits + 1);
  if (commits.empty()) {
    throw UsageError(fmt::format("{} holds no commit; the older one comes first", text));
  }
  if (commits.size() > kMostCommits) {
    throw UsageError(fmt::format("{} is over the limit of {} commits", text, kMostCommits));
  }
  if (const std::string base = commits.front().hash + "^"; has(base))
    commits.insert(commits.begin(), resolve(base));
  return commits;
}

Repository::Tree Repository::tree_of(const Commit& commit) const {
  return {git(away_from_repository(top_), {"rev-parse", commit.hash + "^{tree}"})};
}

ToolSetting Repository::with_own_index(const fs::path& index, const fs::path& objects) const {
  ToolSetting setting = away_from_repository(top_);
  setting.environment["GIT_INDEX_FILE"] = index;
  if (!objects.empty()) setting.environment["GIT_OBJECT_DIRECTORY"] = objects;
  return setting;
}

Repository::Tree Repository::snapshot(const fs::path& scratch,
                                      const std::vector<fs::path>& outputs) const {
  const fs::path objects = scratch / "objects";
  fs::create_directories(objects / "info");
  write_file(objects / "info/alternates", objects_.string() + '\n');
  fs::copy_file(index_, scratch / "index");
  // By this time git knows which files may have changed within the second of their entry.
  fs::last_write_time(scratch / "index", fs::last_write_time(index_));
  const ToolSetting own = with_own_index(scratch / "index", objects);

  std::vector<std::string> list{"ls-files", "-z", "--others", "--exclude-standard", "--", "."};
  for (const fs::path& output : outputs) {
    const fs::path inside = fs::weakly_canonical(fs::absolute(output)).lexically_relative(top_);
    if (inside != "." && *inside.begin() != "..")
      list.push_back(":(exclude,literal)" + inside.string());
  }
  std::string files;
  for (const std::string& file : split_at(git(own, list), '\0')) {
    if (!file.ends_with('/')) files += file + '\0';  // That is another repository.
  }
  write_file(scratch / "new", files);
  git(own, {"add", "--update"});
  if (!files.empty()) {
    git(own, {"--literal-pathspecs", "add", "--pathspec-file-nul",
              "--pathspec-from-file=" + (scratch / "new").string()});
  }
  return {git(own, {"write-tree"}), objects};
}

void Repository::copy_to(const fs::path& folder, const Commit& commit, const Tree& tree) const {
  git(away_from_repository(top_), {"clone", "--quiet", "--shared", "--no-checkout", top_, folder});
  // The clone of a shallow repository shares nothing by itself.
  write_file(folder / ".git/objects/info/alternates",
             fmt::format("{}\n{}\n", objects_.string(), tree.objects.string()));
  const ToolSetting there = away_from_repository(folder);
  git(there, {"update-ref", "--no-deref", "HEAD", commit.hash});
  // The user's repository writes the files, so that its filters apply.
  git(with_own_index(folder / ".git/index", tree.objects),
      {"--work-tree=" + folder.string(), "read-tree", "-u", "--reset", "--no-sparse-checkout",
       "--no-recurse-submodules", tree.hash});

  for (const std::string& entry : split_at(git(there, {"ls-files", "-z", "--stage"}), '\0')) {
    const std::string path = entry.substr(entry.find('\t') + 1);
    if (!entry.starts_with("160000 ") || !fs::exists(top_ / path / ".git")) continue;
    const Repository inner(top_ / path);
    const Commit pinned = inner.resolve(split_at(entry, ' ').at(1));
    inner.copy_to(folder / path, pinned, inner.tree_of(pinned));
  }
}

}  // namespace poolbench::detail
