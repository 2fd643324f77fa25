#pragma once

#include <string>

namespace stockbench {

// As in the mysql client's --ssl-mode.
enum class TlsMode { disabled, preferred, required, verify_ca, verify_identity };

struct Address {
  std::string host = {};
  int port = 0;
  std::string socket = {};  // used instead of host and port
  std::string user = {};
  std::string password = {};
  std::string database = {};  // a schema, or Redis's database number
  TlsMode tls = TlsMode::disabled;
  std::string tls_ca = {}, tls_cert = {}, tls_key = {};

  // Safe to show: it holds no password.
  std::string where() const { return socket.empty() ? host + ":" + std::to_string(port) : socket; }
};

}  // namespace stockbench
