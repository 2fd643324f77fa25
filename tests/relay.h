#pragma once

#include <functional>
#include <vector>

#include "base/child.h"

namespace stockbench {

// A loopback port that nothing listens on.
int free_port();

// A TCP port on loopback that passes each connection on to a real server's Unix socket. It runs in a child process.
class Relay {
 public:
  struct Rules {
    // The socket for the n-th connection, from 0.
    std::function<std::string(int)> socket_for;
    // The n-th time that a client sends this text, the server gets it, but the client is cut off before the answer.
    std::string cut_after = {};
    int nth = 1;
  };

  explicit Relay(Rules rules);
  static Rules in_turn(std::vector<std::string> sockets);

  int port() const { return port_; }

 private:
  int port_ = 0;
  std::unique_ptr<Child> process_;
};

}  // namespace stockbench
