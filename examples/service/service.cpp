// A tiny shop on real MySQL, to try `--strategy=http` on. It listens on the loopback address only.
//   STOCKBENCH_MYSQL=mysql://user@host/database example-service row-lock|mutex|no-lock PORT
#include <arpa/inet.h>
#include <microhttpd.h>

#include <algorithm>
#include <csignal>
#include <mutex>

#include "base/files.h"
#include "base/text.h"
#include "servers/url.h"
#include "store/mysql.h"
#include "store/mysql_tls.h"

namespace stockbench {
namespace {

struct ExampleShop {
  Address mysql;
  std::string guard;
  std::mutex mutex = {};

  bool buy(int64_t user, int64_t product, int64_t quantity) {
    thread_local std::optional<MysqlConnection> connection;  // a thread for each client
    if (!connection || connection->broken()) connection.emplace(mysql);
    const auto held = guard == "mutex" ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
    try {
      connection->run("BEGIN");
      const char* lock = guard == "row-lock" ? " FOR UPDATE" : "";
      const int64_t remain =
          connection->run(fmt::format("SELECT remain FROM example_stock WHERE id = {}{}", product, lock)).number();
      if (remain >= quantity) {
        connection->run(fmt::format("INSERT INTO example_orders (user_id) VALUES ({})", user));
        connection->run(fmt::format("UPDATE example_stock SET remain = {} WHERE id = {}", remain - quantity, product));
      }
      connection->run("COMMIT");
      return remain >= quantity;
    } catch (const StoreError&) {
      connection.reset();
      throw;
    }
  }
};

// POST /buy?user=1&product=1&quantity=1
MHD_Result answer(void* shop, MHD_Connection* client, const char* path, const char* /*method*/, const char* /*version*/,
                  const char* /*body*/, size_t* body_bytes, void** started) {
  // An answer before the whole request has been read would close the connection.
  if (std::exchange(*started, shop) == nullptr || std::exchange(*body_bytes, 0) > 0) return MHD_YES;
  const auto number = [&](const char* name) {
    const char* text = MHD_lookup_connection_value(client, MHD_GET_ARGUMENT_KIND, name);
    return to_integer(text != nullptr ? text : "").value_or(1);
  };
  unsigned status = std::string_view(path) == "/buy" ? 500 : 404;
  if (status != 404) {
    succeeds([&] {
      status = static_cast<ExampleShop*>(shop)->buy(number("user"), number("product"), number("quantity")) ? 201 : 409;
    });
  }
  MHD_Response* response = MHD_create_response_from_buffer(0, nullptr, MHD_RESPMEM_PERSISTENT);
  const MHD_Result result = MHD_queue_response(client, status, response);
  MHD_destroy_response(response);
  return result;
}

void run_shop(const std::vector<std::string>& arguments) {
  const std::vector<std::string> guards = {"row-lock", "mutex", "no-lock"};
  if (arguments.size() != 2 || std::count(guards.begin(), guards.end(), arguments[0]) == 0 ||
      !to_integer(arguments[1])) {
    throw InputError("usage: example-service {} PORT, with the database's URL in STOCKBENCH_MYSQL",
                     fmt::join(guards, "|"));
  }
  ExampleShop shop{with_tls_settled(parse_mysql_url(environment_variable("STOCKBENCH_MYSQL").value_or(""))),
                   arguments[0]};
  MysqlConnection(shop.mysql).run("CREATE TABLE IF NOT EXISTS example_stock (id INT PRIMARY KEY, remain INT NOT NULL)");
  MysqlConnection(shop.mysql)
      .run("CREATE TABLE IF NOT EXISTS example_orders (id INT AUTO_INCREMENT PRIMARY KEY, user_id INT NOT NULL)");

  sockaddr_in address{AF_INET, htons(static_cast<uint16_t>(std::stoi(arguments[1]))), {htonl(INADDR_LOOPBACK)}, {}};
  MHD_Daemon* daemon = MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD, 0, nullptr,
                                        nullptr, answer, &shop, MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_END);
  if (daemon == nullptr) throw EnvironmentError("cannot listen on port {}", arguments[1]);
  fmt::print("http://127.0.0.1:{}\n", MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
  std::fflush(stdout);
  pause();
}

}  // namespace
}  // namespace stockbench

int main(int count, char** words) {
  try {
    stockbench::run_shop({words + 1, words + count});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
