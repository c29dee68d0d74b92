// Drives examples/server over loopback. No wait is longer than kPatienceMs.
#include <arpa/inet.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <string>
#include <utility>

namespace poolbench::test {
namespace {

constexpr int kPatienceMs = 20'000;
constexpr const char* kHoursOfWork = "4294967295\n";

class Lines {
 public:
  explicit Lines(int descriptor) : descriptor_(descriptor) {}
  Lines(Lines&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~Lines() { close(descriptor_); }

  [[nodiscard]] std::string next() const {
    std::string line;
    for (pollfd readable{descriptor_, POLLIN, 0}; poll(&readable, 1, kPatienceMs) == 1;) {
      char byte = 0;
      if (read(descriptor_, &byte, 1) != 1) return line + "<end>";
      if (byte == '\n') return line;
      line += byte;
    }
    return line + "<silence>";
  }

  void hang_up() const { shutdown(descriptor_, SHUT_WR); }

 private:
  int descriptor_;
};

class Server {
 public:
  Server(const char* workers, const char* queue) : output_(start(workers, queue)) {}
  ~Server() {
    if (process_ != 0) end_with(SIGKILL);
  }

  [[nodiscard]] const std::string& greeting() const { return greeting_; }

  [[nodiscard]] Lines ask(const std::string& request) const {
    // This throws if the server never listened.
    const int port = std::stoi(greeting_.substr(greeting_.find("127.0.0.1:")).substr(10));
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    const int client = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    EXPECT_EQ(connect(client, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    EXPECT_EQ(send(client, request.data(), request.size(), MSG_NOSIGNAL), std::ssize(request));
    return Lines(client);
  }

  /// Asks again while the server is busy: nothing tells a client that a task has ended.
  [[nodiscard]] std::string answer(const std::string& request) const {
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(kPatienceMs);
    while (std::chrono::steady_clock::now() < end) {
      if (const Lines client = ask(request); client.next() == "accepted") return client.next();
      poll(nullptr, 0, 2);
    }
    return "<never accepted>";
  }

  /// Returns the wait status. The server must print nothing more, which covers the sanitizers.
  int end_with(int signal) {
    kill(process_, signal);
    const std::string rest = output_.next();
    EXPECT_EQ(rest, "<end>");
    if (rest != "<end>") kill(process_, SIGKILL);
    int status = 0;
    waitpid(std::exchange(process_, 0), &status, 0);
    return status;
  }

 private:
  int start(const char* workers, const char* queue) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error("pipe2");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    const std::array<const char*, 5> words{PRIME_SERVER, "0", workers, queue, nullptr};
    const int error = posix_spawn(&process_, PRIME_SERVER, &actions, nullptr,
                                  const_cast<char* const*>(words.data()), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error != 0) throw std::runtime_error("cannot run " PRIME_SERVER);
    return ends[0];
  }

  pid_t process_ = 0;
  Lines output_;
  std::string greeting_ = output_.next();
};

TEST(ExampleServer, AnswersAndSurvivesBadRequests) {
  Server server("2", "2");
  for (const std::string& bad : {std::string("ten\n"), std::string("-1\n"), std::string("\n"),
                                 std::string("4294967296\n"), std::string(64, '0')}) {
    EXPECT_THAT(server.ask(bad).next(), testing::StartsWith("expected a number")) << bad;
  }
  EXPECT_EQ(server.answer("1000\n"), "168");
  EXPECT_EQ(server.answer("2\r\n"), "0");
  EXPECT_EQ(server.end_with(SIGINT), 0);
}

TEST(ExampleServer, RefusesWorkWhenFullUntilClientsCancelTheirs) {
  Server server("1", "1");
  const Lines running = server.ask(kHoursOfWork);
  EXPECT_EQ(running.next(), "accepted");
  const Lines queued = server.ask(kHoursOfWork);
  EXPECT_EQ(queued.next(), "accepted");
  EXPECT_EQ(server.ask("10\n").next(), "busy");
  for (const Lines* client : {&queued, &running}) {
    client->hang_up();
    EXPECT_EQ(client->next(), "cancelled");
  }
  EXPECT_EQ(server.answer("10\n"), "4");
  EXPECT_EQ(server.end_with(SIGTERM), 0);
}

TEST(ExampleServer, SigtermCancelsEveryClientAndExitsCleanly) {
  Server server("1", "1");
  const Lines silent = server.ask("");
  const Lines running = server.ask(kHoursOfWork);
  EXPECT_EQ(running.next(), "accepted");
  const Lines queued = server.ask(kHoursOfWork);
  EXPECT_EQ(queued.next(), "accepted");
  EXPECT_EQ(server.end_with(SIGTERM), 0);
  for (const Lines* client : {&silent, &running, &queued}) EXPECT_EQ(client->next(), "cancelled");
}

TEST(ExampleServer, ABadSizeIsReported) {
  const Server server("0", "1");
  EXPECT_THAT(server.greeting(), testing::HasSubstr("workers must be between 1 and"));
}

}  // namespace
}  // namespace poolbench::test
