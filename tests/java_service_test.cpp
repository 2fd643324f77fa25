// The search of a Java service on HikariCP and JDBC. One command searches all of its guards, each as a case.
#include "harness.h"
#include "relay.h"

namespace stockbench {
namespace {

using testing::AllOf;

class JavaService : public InFolder {
 protected:
  // A case has its guard's name. With "two-" in front, it has two instances.
  std::map<std::string, Json> explore(const std::vector<std::string>& names, const std::string& flags,
                                      const std::string& user = "{{user}}") const {
    write("shop.sql", R"(CREATE TABLE stock (id INT PRIMARY KEY, remain INT NOT NULL);
      CREATE TABLE ticket (id INT AUTO_INCREMENT PRIMARY KEY, user_id INT, stock_id INT, FOREIGN KEY (stock_id) REFERENCES stock (id));
      INSERT INTO stock VALUES (1, 0);)");
    const std::array ports = {free_port(), free_port()};
    const auto url = [&](size_t instance, const std::string& guard) {
      return fmt::format("'http://127.0.0.1:{}/{}?{}'", ports[instance], replaced(guard, "two-", ""), user);
    };
    std::string scenario = fmt::format(R"(schema = "shop.sql"
      [service]
      url = {}
      sold = 201
      sold_out = 409
      reset = "UPDATE stock SET remain = {{{{stock}}}}"
      remaining = "SELECT remain FROM stock"
      list_buyers = "SELECT user_id FROM ticket")",
                                       url(0, "no-lock"));
    for (const std::string& name : names) {
      scenario += fmt::format("\n[[case]]\nname = '{}'\nurl = [{}, {}]", name, url(0, name),
                              url(name.starts_with("two-") ? 1 : 0, name));
    }
    write("shop.toml", scenario);
    const Ran ran = shell(fmt::format(
        "stockbench explore --scenario=shop.toml --format=json --settle=50ms --preemptions=1 {} -- {} Shop {}", flags,
        JAVA_COMMAND, fmt::join(ports, " ")));
    EXPECT_EQ(ran.status, 1) << ran.err << ran.out;
    std::map<std::string, Json> by_name;
    const Json cases = ran.json()["cases"];
    for (const Json& one : cases) by_name[one["case"]] = one;
    return by_name;
  }

  static void expect(const Json& found, const std::string& verdict, const std::string& cause = "") {
    EXPECT_EQ(found["verdict"], verdict) << dumped(found, 1);
    EXPECT_THAT(dumped(found["findings"]), HasSubstr(cause)) << dumped(found, 1);
    if (verdict != "correct") {
      EXPECT_EQ(found["recurrences"], 10) << found["case"];
    }
  }
};

TEST_F(JavaService, EachGuardGetsItsVerdictAndCause) {
  auto found = explore({"no-lock", "synchronized-inside", "synchronized-outside", "two-synchronized-outside",
                        "for-update", "foreign-key", "redis-inside", "redis-outside"},
                       "--users=2");
  expect(found["no-lock"], "violated", "No lock was held from the read to the write");
  EXPECT_THAT(dumped(found["no-lock"]["witness"]),
              AllOf(HasSubstr("UPDATE stock SET remain = 0 WHERE id = 1"), HasSubstr(R"("request":"POST /no-lock")")));
  expect(found["synchronized-inside"], "violated", "own lock was released before COMMIT");
  expect(found["synchronized-outside"], "correct");
  EXPECT_THAT(dumped(found["synchronized-outside"]), HasSubstr("Only one instance was tested"));
  expect(found["two-synchronized-outside"], "violated");
  EXPECT_THAT(dumped(found["two-synchronized-outside"]), HasSubstr("went to 2 instances"));
  expect(found["for-update"], "correct");
  expect(found["foreign-key"], "undersold", "deadlock on a foreign key");
  expect(found["redis-inside"], "violated", "Redis lock was released before COMMIT");
  expect(found["redis-outside"], "correct");
}

// Two buyers then wait for one lock that the proxy cannot see, and the JVM chooses which goes on.
TEST_F(JavaService, ThreeBuyersBehindALockOfItsOwn) {
  auto found = explore({"synchronized-inside", "synchronized-outside"}, "--threads=3 --stock=2", "0");
  expect(found["synchronized-inside"], "violated");
  expect(found["synchronized-outside"], "correct");
}

}  // namespace
}  // namespace stockbench
