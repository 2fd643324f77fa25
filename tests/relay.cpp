#include "relay.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <random>
#include <thread>

#include "base/errors.h"

namespace stockbench {
namespace {

// Port 0 takes any port.
bool bind_to_loopback(int descriptor, int port) {
  const sockaddr_in address{AF_INET, htons(static_cast<uint16_t>(port)), {htonl(INADDR_LOOPBACK)}, {}};
  return bind(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

int listen_on_loopback(int& port) {
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (!bind_to_loopback(listener, 0) || listen(listener, 512) != 0) throw EnvironmentError("cannot listen on loopback");
  sockaddr_in address{};
  socklen_t size = sizeof address;
  getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size);
  port = ntohs(address.sin_port);
  return listener;
}

void pass_on(int client, const std::string& path, const Relay::Rules& rules, std::atomic<int>& matches) {
  const int server = socket(AF_UNIX, SOCK_STREAM, 0);
  sockaddr_un address{AF_UNIX, {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  std::array<pollfd, 2> ends = {{{client, POLLIN, 0}, {server, POLLIN, 0}}};
  std::array<char, 16384> buffer{};
  bool open = connect(server, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
  bool cut_at_answer = false;
  while (open && poll(ends.data(), ends.size(), -1) > 0) {
    const bool from_client = ends[0].revents != 0;
    const ssize_t size = read(from_client ? client : server, buffer.data(), buffer.size());
    if (size <= 0 || (cut_at_answer && !from_client)) break;
    const std::string_view bytes(buffer.data(), static_cast<size_t>(size));
    if (from_client && !rules.cut_after.empty() && bytes.ends_with(rules.cut_after))
      cut_at_answer = ++matches == rules.nth;
    open = send(from_client ? server : client, bytes.data(), bytes.size(), MSG_NOSIGNAL) == size;
  }
  close(client);
  close(server);
}

}  // namespace

// Linux gives the ports from 32768 to outgoing connections, so one of those could be taken before the test uses it.
int free_port() {
  constexpr unsigned kFirst = 15000;
  constexpr unsigned kCount = 32768 - kFirst;
  static unsigned next = std::random_device()();  // several test programs can run at once
  for (unsigned tries = 0; tries < kCount; ++tries) {
    const auto port = static_cast<int>(kFirst + next++ % kCount);
    const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool is_free = bind_to_loopback(probe, port);
    close(probe);
    if (is_free) return port;
  }
  throw EnvironmentError("no loopback port is free");
}

Relay::Relay(Rules rules) {
  const int listener = listen_on_loopback(port_);
  process_ = std::make_unique<Child>([&]() -> int {
    dup2(listener, STDERR_FILENO + 1);
    closefrom(STDERR_FILENO + 2);  // the tests' own connections must end when the tests close them
    std::atomic<int> matches{0};
    for (int number = 0;; ++number) {
      const int client = accept(STDERR_FILENO + 1, nullptr, nullptr);
      const int on = 1;
      setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      std::thread([&, client, number] { pass_on(client, rules.socket_for(number), rules, matches); }).detach();
    }
  });
  close(listener);
}

Relay::Rules Relay::in_turn(std::vector<std::string> sockets) {
  return {[sockets = std::move(sockets)](int number) { return sockets[static_cast<size_t>(number) % sockets.size()]; }};
}

}  // namespace stockbench
