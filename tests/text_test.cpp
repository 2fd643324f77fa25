#include "harness.h"
#include "lua/table_names.h"
#include "servers/url.h"
#include "service/template.h"
#include "shop/deadlock_cause.h"
#include "store/sql_text.h"

namespace stockbench {
namespace {

TEST(Url, TakesAPasswordRawOrEncoded) {
  EXPECT_EQ(parse_mysql_url("mysql://me:p@ss/w%rd@db.example:3307/shop").password, "p@ss/w%rd");
  const Address address = parse_mysql_url("mysql://me:p%40ss%2Fw%25rd@db.example:3307/shop");
  EXPECT_EQ(std::tuple(address.user, address.password, address.where(), address.database),
            std::tuple("me", "p@ss/w%rd", "db.example:3307", "shop"));
  EXPECT_EQ(parse_redis_url("redis://secret@localhost/2").password, "secret");
  EXPECT_THAT(error_of([] { parse_mysql_url("mysql://me:secret@host:port"); }), Not(HasSubstr("secret")));
}

TEST(Url, VerifiesAnyHostThatIsNotLocal) {
  EXPECT_EQ(parse_mysql_url("mysql://me@db.example").tls, TlsMode::verify_identity);
  EXPECT_EQ(parse_mysql_url("mysql://me@127.0.0.1.example").tls, TlsMode::verify_identity);
  EXPECT_EQ(parse_mysql_url("mysql://me@[::1]").tls, TlsMode::preferred);
  EXPECT_EQ(parse_mysql_url("mysql://me@db.example?ssl-mode=required").tls, TlsMode::required);
  EXPECT_THROW(parse_mysql_url("mysql://me@db.example?sslmode=required"), InputError);
}

TEST(SqlText, BindsOnlyOutsideQuotesAndComments) {
  EXPECT_EQ(bind_parameters("SELECT '?\\'?', `?`, ? /* ? */ -- ?\n, ?", {"1", "2"}),
            "SELECT '?\\'?', `?`, 1 /* ? */ -- ?\n, 2");
  EXPECT_THROW(bind_parameters("SELECT ?", {}), StoreError);
}

TEST(SqlText, ALiteralComesBackWholeUnderEitherEscapeMode) {
  MysqlConnection connection(test_servers().mysql().server());
  for (const char* mode : {"", "NO_BACKSLASH_ESCAPES"}) {
    connection.run(fmt::format("SET sql_mode = '{}'", mode));
    for (const char* text : {"it's", "\\' OR 1=1 -- ", "한정판"})
      EXPECT_EQ(connection.run("SELECT " + sql_literal(text)).text(), text);
  }
}

TEST(TableNames, PrefixesTablesButNotColumns) {
  const auto rewritten = [](const char* statement) {
    return with_table_prefix(statement, "r_", {"r_stock", "r_orders"});
  };
  EXPECT_EQ(rewritten("UPDATE stock SET stock = stock - 1, orders = 2 WHERE stock.id = 1"),
            "UPDATE `r_stock` SET stock = stock - 1, orders = 2 WHERE `r_stock`.id = 1");
  EXPECT_EQ(rewritten("SELECT stock FROM `stock` s, orders FOR UPDATE NOWAIT"),
            "SELECT stock FROM `r_stock` s, `r_orders` FOR UPDATE NOWAIT");
  EXPECT_EQ(rewritten("INSERT IGNORE INTO orders (a, stock) VALUES (1, 2) ON DUPLICATE KEY UPDATE stock = 1"),
            "INSERT IGNORE INTO `r_orders` (a, stock) VALUES (1, 2) ON DUPLICATE KEY UPDATE stock = 1");
  for (const char* foreign :
       {"DELETE FROM customers", "UPDATE shop.stock SET a = 1", "DROP DATABASE shop", "SET GLOBAL a = 1", "COMMIT",
        "WITH c AS (SELECT 1) DELETE FROM customers", "DROP TABLE stock, customers"}) {
    EXPECT_THROW(rewritten(foreign), StoreError) << foreign;
  }
}

TEST(DeadlockCause, ComesFromTheVictimsOwnStatements) {
  Shop shop;
  shop.settings = resolve({}, {});
  const auto cause = [&](const std::string& held) {
    return deadlock_cause(std::vector{held}, "UPDATE stock SET remain = 1 WHERE id = 1", shop);
  };
  EXPECT_EQ(cause("INSERT INTO orders VALUES (1)"), DeadlockCause::other);
  shop.foreign_keys = {{"orders", "stock"}};
  EXPECT_EQ(cause("INSERT INTO orders VALUES (1)"), DeadlockCause::foreign_key);
  EXPECT_EQ(cause("select * from `stock` where id=1 for share"), DeadlockCause::shared_upgrade);
  EXPECT_EQ(cause("SELECT * FROM stock WHERE id = 2 FOR UPDATE"), DeadlockCause::lock_order);
  EXPECT_EQ(cause("SELECT * FROM stock WHERE id = 2"), DeadlockCause::other);
}

TEST(Template, EscapesAVariableForWhereItStands) {
  setenv("TEST_SECRET", "a\"b &c", 1);
  const auto filled = [](Template::Place place) {
    return Template("{{id}}:{{env:TEST_SECRET}}", place, {"id"}).fill({7});
  };
  EXPECT_EQ(filled(Template::Place::json), "7:a\\\"b &c");
  EXPECT_EQ(filled(Template::Place::url), "7:a%22b%20%26c");
  EXPECT_EQ(filled(Template::Place::xml), "7:a&quot;b &amp;c");
  setenv("TEST_SECRET", "a\r\nInjected: 1", 1);
  EXPECT_THROW(filled(Template::Place::header), InputError);
}

}  // namespace
}  // namespace stockbench
