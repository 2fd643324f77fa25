#include "store/mysql.h"

#include <cppconn/connection.h>
#include <cppconn/driver.h>
#include <cppconn/exception.h>
#include <cppconn/resultset.h>
#include <cppconn/resultset_metadata.h>
#include <cppconn/statement.h>

#include "base/text.h"

namespace stockbench {
namespace {

constexpr int kConnectSeconds = 10;

sql::Driver& mysql_driver() {
  static sql::Driver* const kDriver = get_driver_instance();  // its first call is not thread-safe
  return *kDriver;
}

StoreError::Kind classify(const sql::SQLException& error) {
  using Kind = StoreError::Kind;
  const int code = error.getErrorCode();
  switch (code) {
    case 1213:
    case 3058:  // among named locks, on MySQL
      return Kind::deadlock;
    case 1205:
    case 3572:  // NOWAIT, on MySQL
      return Kind::lock_timeout;
    case 1020:  // MariaDB's snapshot isolation
      return Kind::conflict;
    case 1062:
      return Kind::duplicate;
    case 1264:  // out of range, as below zero in an unsigned column
    case 1690:
    case 1451:  // foreign key
    case 1452:
    case 1644:  // SIGNAL
    case 3819:  // CHECK, on MySQL
    case 4025:  // and on MariaDB
      return Kind::rejected;
    case 1044:
    case 1045:
    case 1095:
    case 1142:
    case 1143:
    case 1227:
    case 1698:
      return Kind::denied;
    case 1053:  // shutting down
    case 1317:  // killed
    case 1927:
    case 4031:  // idle for too long
      return Kind::connection;
    case 1364:  // a column left out of an INSERT
    case 1366:
      return Kind::statement;
    default:
      break;
  }
  if (code >= 2000 && code < 3000) return Kind::connection;
  const std::string state = std::string(error.getSQLState()).substr(0, 2);
  return state == "42" || state == "21" || state == "22" || state == "23" || state == "3D" ? Kind::statement
                                                                                           : Kind::other;
}

sql::ConnectOptionsMap connect_options(const Address& address, std::optional<Nanos> patience) {
  sql::ConnectOptionsMap options;
  const auto set_text = [&](const char* name, const std::string& value) {
    if (!value.empty()) options[name] = sql::SQLString(value);
  };
  const bool ipv6 = address.host.find(':') != std::string::npos;
  set_text("hostName", !address.socket.empty() ? "unix://" + address.socket
                       : ipv6                  ? fmt::format("tcp://[{}]:{}", address.host, address.port)
                                               : "tcp://" + address.where());
  set_text("userName", address.user);
  set_text("password", address.password);
  set_text("schema", address.database);
  set_text("OPT_CHARSET_NAME", "utf8mb4");
  options["CLIENT_FOUND_ROWS"] = true;  // a lost update often writes the value that is already there
  options["OPT_CONNECT_TIMEOUT"] = kConnectSeconds;
  if (patience) {
    const auto seconds = static_cast<int>(std::chrono::ceil<std::chrono::seconds>(*patience).count());
    options["OPT_READ_TIMEOUT"] = seconds;
    options["OPT_WRITE_TIMEOUT"] = seconds;
  }
  if (address.tls == TlsMode::disabled) return options;
  options["sslEnforce"] = true;
  set_text("sslCert", address.tls_cert);
  set_text("sslKey", address.tls_key);
  if (address.tls >= TlsMode::verify_ca) set_text("sslCA", address.tls_ca);
  if (address.tls == TlsMode::verify_identity) options["sslVerify"] = true;
  return options;
}

void read_rows(sql::ResultSet& rows, bool described, SqlResult& result) {
  sql::ResultSetMetaData& columns = *rows.getMetaData();
  const unsigned width = columns.getColumnCount();
  result.width = width;
  for (unsigned column = 1; described && column <= width; ++column) {
    result.columns.push_back({columns.getColumnLabel(column), columns.isNumeric(column)});
  }
  result.cells.reserve(width * rows.rowsCount());
  while (rows.next()) {
    for (unsigned column = 1; column <= width; ++column) {
      result.cells.emplace_back(rows.getString(column).asStdString());
      if (rows.wasNull()) result.cells.back().reset();
    }
  }
}

}  // namespace

int64_t SqlResult::number(size_t row, size_t column) const {
  if (row >= rows() || column >= width) throw StoreError(StoreError::Kind::statement, "a query returned no value");
  const auto& cell = cells[row * width + column];
  const auto value = cell ? to_integer(*cell) : 0;
  if (!value) throw StoreError(StoreError::Kind::statement, "a query returned '" + *cell + "', not a whole number");
  return *value;
}

std::string SqlResult::summary() const {
  if (width == 0) return counted(matched, "row");
  if (rows() != 1) return counted(static_cast<int64_t>(rows()), "row");
  std::string values;
  for (const auto& cell : cells) values += (values.empty() ? "" : ", ") + cell.value_or("NULL");
  return values;
}

struct MysqlConnection::Driver {
  std::unique_ptr<sql::Connection> connection;
  std::unique_ptr<sql::Statement> statement;
};

MysqlConnection::MysqlConnection(const Address& address, std::optional<Nanos> patience)
    : driver_(std::make_unique<Driver>()), where_(address.where()) {
  try {
    sql::ConnectOptionsMap options = connect_options(address, patience);
    driver_->connection.reset(mysql_driver().connect(options));
    driver_->statement.reset(driver_->connection->createStatement());
  } catch (const sql::SQLException& error) {
    const char* advice = error.getErrorCode() == 1040 ? "; raise the server's max_connections, or lower --pool" : "";
    throw StoreError(classify(error), fmt::format("cannot connect to MySQL at {}: {}{}", where_, error.what(), advice));
  }
  // The driver stays in plaintext, and says nothing, where the server has no TLS.
  if (address.tls >= TlsMode::required && run("SHOW SESSION STATUS LIKE 'Ssl_cipher'").text(0, 1).empty()) {
    throw StoreError(StoreError::Kind::other, fmt::format("MySQL at {} gave a connection without TLS", where_));
  }
  id_ = run("SELECT CONNECTION_ID()").number();
}

MysqlConnection::~MysqlConnection() = default;

// COMMIT and ROLLBACK come this way too: the driver's own commit() throws its errors away.
SqlResult MysqlConnection::send(const std::string& statement, bool described) {
  sql::Statement& sender = *driver_->statement;
  try {
    SqlResult result;
    if (sender.execute(statement)) {
      read_rows(*std::unique_ptr<sql::ResultSet>(sender.getResultSet()), described, result);
    } else {
      result.matched = static_cast<int64_t>(sender.getUpdateCount());
    }
    while (described && sender.getMoreResults()) delete sender.getResultSet();
    return result;
  } catch (const sql::SQLException& error) {
    const StoreError::Kind kind = classify(error);
    if (kind != StoreError::Kind::connection) {
      const char* hint = error.getErrorCode() == 1114 ? "; the server's disk may be full" : "";
      throw StoreError(kind, fmt::format("MySQL error {}: {}{}", error.getErrorCode(), error.what(), hint));
    }
    broken_ = true;
    throw StoreError(kind, fmt::format("MySQL at {} went away or stopped answering: {}", where_, error.what()));
  }
}

std::optional<SqlResult> MysqlConnection::run_if_allowed(const std::string& statement) {
  try {
    return run(statement);
  } catch (const StoreError& error) {
    if (error.kind() != StoreError::Kind::denied) throw;
    return std::nullopt;
  }
}

Address with_tls_settled(Address address) {
  if (address.tls == TlsMode::disabled || address.tls == TlsMode::verify_identity) return address;
  // Only full verification makes the driver stop before the login. Its other complaints are not this mode's.
  Address strict = address;
  strict.tls = TlsMode::verify_identity;
  try {
    const MysqlConnection trial(strict);
  } catch (const StoreError& error) {
    if (std::string_view(error.what()).find("does not support") == std::string_view::npos) return address;
    if (address.tls != TlsMode::preferred) throw;
    address.tls = TlsMode::disabled;
  }
  return address;
}

MysqlThread::MysqlThread() { mysql_driver().threadInit(); }
MysqlThread::~MysqlThread() { mysql_driver().threadEnd(); }

}  // namespace stockbench
