#pragma once

#include <string>

namespace stockbench {

// As in the mysql client's --ssl-mode.
enum class TlsMode { disabled, preferred, required, verify_ca, verify_identity };

// Connections that are opened to see whether an address reaches several servers. That many find a second server
// behind a round-robin balancer, and one behind a random balancer in all but 1 case of 4,096.
inline constexpr int kTrialsForOneServer = 12;

struct Address {
  std::string host = {};
  int port = 0;
  std::string socket = {};  // used instead of host and port
  std::string user = {};
  std::string password = {};
  std::string database = {};  // a schema, or Redis's database number
  TlsMode tls = TlsMode::disabled;
  std::string tls_ca = {}, tls_cert = {}, tls_key = {};
  bool is_private = false;  // stockbench started this server
  // A named lock (MySQL) or a subscribed channel (Redis) that the command's first connection holds. Neither is
  // replicated, so a connection that does not see it is on another server, and is refused. Empty for no check.
  // A private server is not checked: after a fault restarts it, buyers can connect before the mark is back.
  std::string owner_mark = {};

  // Safe to show: it holds no password.
  std::string where() const { return socket.empty() ? host + ":" + std::to_string(port) : socket; }
};

}  // namespace stockbench
