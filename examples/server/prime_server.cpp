// Counts primes for clients on loopback. One thread serves the sockets, and a bounded pool counts.
//
//   prime_server PORT WORKERS QUEUE      Port 0 picks a free one.
//
// A client sends a line with a number. It gets "busy" if the pool is full, or else "accepted" and
// later the count of primes below that number. Closing its end cancels its task. On SIGTERM or
// SIGINT, the clients that are still connected get "cancelled", and the server exits with status 0.

#include <charconv>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>  // Boost 1.74 uses it without including it.

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include <poolbench/mutex_pool.hpp>

namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

template <class Number>
std::optional<Number> parse(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// A pool never interrupts a task, so a long one looks at its token.
std::optional<std::uint32_t> count_primes(std::uint32_t below, const std::stop_token& stop) {
  std::uint32_t count = 0;
  for (std::uint32_t n = 2; n < below; ++n) {
    if (stop.stop_requested()) return std::nullopt;
    std::uint32_t divisor = 2;
    while (divisor <= n / divisor && n % divisor != 0) ++divisor;
    if (divisor > n / divisor) ++count;
  }
  return count;
}

struct Connection {
  tcp::socket socket;
  std::string input{};
  std::stop_source cancel{};
};
using Client = std::shared_ptr<Connection>;

// Everything but `compute` runs on the thread that calls `run`, so nothing needs a lock.
class Server {
 public:
  Server(std::uint16_t port, unsigned workers, std::size_t queue)
      : acceptor_(io_, {asio::ip::address_v4::loopback(), port}),
        pool_({.workers = workers, .queue = queue, .thread = {.block_signals = true}}) {}

  void run() {
    signals_.async_wait([this](error_code, int) { stop(); });
    accept();
    std::printf("listening on 127.0.0.1:%u\n", acceptor_.local_endpoint().port());
    std::fflush(stdout);
    io_.run();
  }

 private:
  void accept() {
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (!acceptor_.is_open()) return;
      if (error) {  // Out of descriptors, for one, which an immediate retry would not cure.
        pause_.expires_after(std::chrono::milliseconds(100));
        return pause_.async_wait([this](error_code) { accept(); });
      }
      read_request(
          *clients_.insert(std::make_shared<Connection>(Connection{std::move(socket)})).first);
      accept();
    });
  }

  void read_request(const Client& client) {
    constexpr std::size_t kLongestLine = 64;
    const auto on_line = [this, client](error_code error, std::size_t) {
      if (!clients_.contains(client)) return;
      const std::string_view line = client->input;
      const auto below = parse<std::uint32_t>(line.substr(0, line.find_first_of("\r\n")));
      if (error || !below) return finish(client, "expected a number below 2^32");
      try {
        // If the token is stopped while the task is queued, it never starts.
        pool_.post(client->cancel.get_token(), [this, client, below] { compute(client, *below); });
      } catch (const poolbench::TaskRejected&) {
        return finish(client, "busy");
      }
      say(client, "accepted");
      await_hang_up(client);
    };
    asio::async_read_until(client->socket, asio::dynamic_buffer(client->input, kLongestLine), '\n',
                           on_line);
  }

  void await_hang_up(const Client& client) {
    client->socket.async_read_some(asio::buffer(client->input),
                                   [this, client](error_code error, std::size_t) {
                                     error ? finish(client, "cancelled") : await_hang_up(client);
                                   });
  }

  void compute(const Client& client, std::uint32_t below) {
    if (const auto count = count_primes(below, client->cancel.get_token())) {
      asio::post(io_, [this, client, count] { finish(client, std::to_string(*count)); });
    }
  }

  // A connection's two short lines fit in its send buffer, so this never waits for the client.
  static void say(const Client& client, const std::string& line) {
    error_code gone;
    asio::write(client->socket, asio::buffer(line + '\n'), gone);
  }

  void finish(const Client& client, const std::string& last_line) {
    if (clients_.erase(client) == 0) return;
    client->cancel.request_stop();
    say(client, last_line);
    client->socket.close();
  }

  // Leaves `io_` nothing to wait for, so that `run` returns.
  void stop() {
    acceptor_.close();
    for (const Client& client : std::set(clients_)) finish(client, "cancelled");
    pool_.shutdown_now();
  }

  asio::io_context io_;  // First, because the pool's tasks use it.
  asio::signal_set signals_{io_, SIGTERM, SIGINT};
  asio::steady_timer pause_{io_};
  tcp::acceptor acceptor_;
  std::set<Client> clients_;
  poolbench::MutexPool pool_;
};

}  // namespace

int main(int argc, char** argv) try {
  const auto argument = [&](int index) {
    const auto value = parse<std::uint16_t>(argc == 4 ? argv[index] : "");
    if (!value) throw std::invalid_argument("expected PORT WORKERS QUEUE, each at most 65535");
    return *value;
  };
  Server(argument(1), argument(2), argument(3)).run();
} catch (const std::exception& error) {
  std::fprintf(stderr, "prime_server: %s\n", error.what());
  return 2;
}
