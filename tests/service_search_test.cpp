// A service that is already running, and connects to the proxy's port.
#include <future>
#include <latch>
#include <random>
#include <shared_mutex>

#include "explore/external/shown_call.h"
#include "with_service.h"

namespace stockbench {
namespace {

using testing::AllOf;

// It ends before the search stops waiting for a silent request, and is far above a step's time on a busy machine.
constexpr Nanos kClearWait = 450ms;

class ProxiedService : public WithShopDatabase {
 protected:
  using Sale = std::function<unsigned(MysqlConnection&, const WebRequest&)>;

  // Each of the service's threads has a connection of its own.
  MysqlConnection& connection() const {
    thread_local std::optional<MysqlConnection> own;
    if (!own || own->broken() || !succeeds([&] { own->run("DO 0"); })) {
      own.emplace(Address{.host = kLoopbackHost,
                          .port = uses_proxy ? proxy_port_ : database_.port(),
                          .user = "root",
                          .database = "shop"});
    }
    return *own;
  }

  static unsigned sell(MysqlConnection& db, const WebRequest& request, const std::string& lock) {
    db.run("BEGIN");
    const int64_t remain = db.run("SELECT remain FROM seats" + lock).number();
    if (remain > 0) {
      db.run(fmt::format("UPDATE seats SET remain = {}", remain - 1));
      db.run(fmt::format("INSERT INTO tickets (owner) VALUES ('{}')", request.query("user")));
    }
    db.run("COMMIT");
    return remain > 0 ? 201 : 409;
  }
  static unsigned sell_unlocked(MysqlConnection& db, const WebRequest& request) { return sell(db, request, ""); }
  static unsigned sell_locked(MysqlConnection& db, const WebRequest& request) {
    return sell(db, request, " FOR UPDATE");
  }

  // It answers 429 if it does not get the service's own lock in time.
  static Sale under_mutex(Nanos timeout, const std::function<void()>& work) {
    return [=, mutex = std::make_shared<std::timed_mutex>()](MysqlConnection& db, const WebRequest& request) {
      const std::unique_lock lock(*mutex, timeout);
      if (!lock.owns_lock()) return 429U;
      work();
      return sell_unlocked(db, request);
    };
  }

  Ran command(const std::string& words, const Sale& sale, const std::string& flow = "") const {
    const HttpServer service({}, [&](const WebRequest& request) {
      return WebResponse{sale(connection(), request), "", {{"Set-Cookie", "sid=hunter3"}}};
    });
    write("flow.lua", flow);
    write("shop.toml", fmt::format(R"([service]
      mysql_proxy = {}
      reset = ["UPDATE seats SET remain = {{{{stock}}}}", "DELETE FROM tickets"]
      remaining = "SELECT remain FROM seats"
      count_orders = "SELECT COUNT(*) FROM tickets"
      url = "{}{})",
                                   proxy_port_, service.url(),
                                   flow.empty() ? "/buy?user={{user}}\"\nsold = [201, 202]\nsold_out = 409"
                                                : "\"\nscript = 'flow.lua'"));
    return with_database(
        fmt::format("stockbench {} --scenario=shop.toml --mysql=mysql://root@127.0.0.1:{}/shop --ssl-mode=DISABLED "
                    "--yes --settle=50ms",
                    words, database_.port()));
  }

  Ran explore(const Sale& sale, const std::string& flags = "", const std::string& flow = "") const {
    Ran ran = command("explore --preemptions=1 --users=2 " + flags, sale, flow);
    ran.out = replaced(ran.out, "\n", " ");
    return ran;
  }

  // Until it is destroyed.
  std::jthread in_background(const std::function<void(MysqlConnection&)>& round) const {
    return std::jthread([this, round](const std::stop_token& stop) {
      const MysqlThread library_state;
      for (; !stop.stop_requested(); std::this_thread::sleep_for(20ms)) succeeds([&] { round(connection()); });
    });
  }

  bool uses_proxy = true;

 private:
  Relay database_{Relay::in_turn({test_servers().mysql().address().socket})};
  int proxy_port_ = free_port();
};

TEST_F(ProxiedService, AWitnessIsSavedAndCanBeReplayed) {
  const Ran found = explore(sell_unlocked, "--output=out --format=junit");
  EXPECT_EQ(found.status, 1) << found.err;
  EXPECT_THAT(found.out,
              AllOf(HasSubstr("<failure"), HasSubstr("POST /buy, continued"), HasSubstr("10 of 10 replays")));
  EXPECT_THAT(found.err, AllOf(HasSubstr("this resets your tables"), HasSubstr("--replay=out/witness.json")));

  std::atomic<int> requests = 0;
  // A debugger stops the second buyer for longer than a search would wait.
  const auto stopped_once = [&](MysqlConnection& db, const WebRequest& request) {
    if (++requests == 2) std::this_thread::sleep_for(800ms);
    return sell_unlocked(db, request);
  };
  const Ran again = command("explore --replay=out/witness.json --format=markdown", stopped_once);
  EXPECT_EQ(again.status, 1) << again.err;
  EXPECT_THAT(again.out,
              AllOf(HasSubstr("the saved schedule broke again"), HasSubstr("\n    buyer 1  POST /buy, continued\n")));
  EXPECT_EQ(requests, 2);

  const Ran fixed = command("explore --replay=out", sell_locked);
  EXPECT_EQ(fixed.status, 4);
  EXPECT_THAT(fixed.out, AllOf(HasSubstr("Nothing broke in this schedule"), HasSubstr("FOR UPDATE ... blocked")));
  const Ran locked = command("explore --replay=out --timeout=4s", under_mutex(1h, [] {}));
  EXPECT_EQ(locked.status, 4);
  EXPECT_THAT(locked.err, HasSubstr("If you have added a lock"));
  write("out/witness.json", replaced(read("out/witness.json"), R"("buyer": 2)", R"("buyer": 9)"));
  EXPECT_THAT(command("explore --replay=out", sell_locked).err, HasSubstr("names a buyer that it does not have"));
}

TEST_F(ProxiedService, RandomCleanUpsAndAPollingJobChangeNoVerdict) {
  test_admin().run("CREATE TABLE shop.sessions (id INT PRIMARY KEY, expired INT)");
  const std::jthread job = in_background([](MysqlConnection& db) {
    db.run("BEGIN");
    db.run("SELECT id FROM tickets WHERE owner = 'expired' FOR UPDATE");
    db.run("COMMIT");
  });
  std::minstd_rand random(1);
  std::mutex mutex;
  const auto untidy = [&](const Sale& sale) {
    return [&, sale](MysqlConnection& db, const WebRequest& request) {
      const auto draws = [&] {
        const std::lock_guard lock(mutex);
        return random() % 3 == 0;
      };
      if (draws()) db.run("DELETE FROM sessions WHERE expired = 1");
      const unsigned status = sale(db, request);
      if (draws()) db.run("UPDATE sessions SET expired = 1");
      return status;
    };
  };
  const Ran right = explore(untidy(sell_locked));
  EXPECT_EQ(right.status, 0) << right.out << right.err;
  EXPECT_THAT(right.out, AllOf(HasSubstr("at most 1 preemption"), HasSubstr("its own clock"),
                               HasSubstr("while it has no request")));
  EXPECT_THAT(explore(untidy(sell_unlocked)).out, AllOf(HasSubstr("is violated"), HasSubstr("10 of 10 replays")));
}

TEST_F(ProxiedService, ALongPurchaseIsPreemptedOnlyAtSharedRows) {
  test_admin().run("CREATE TABLE shop.carts (id INT PRIMARY KEY, step INT)");
  test_admin().run("INSERT INTO shop.carts VALUES (1, 0), (2, 0)");
  const auto after_cart = [](const Sale& sale) {
    return [sale](MysqlConnection& db, const WebRequest& request) {
      for (int step = 0; step < 30; ++step)
        db.run("UPDATE carts SET step = step + 1 WHERE id = " + request.query("user"));
      return sale(db, request);
    };
  };
  const Json right = explore(after_cart(sell_locked), "--format=json").json();
  EXPECT_EQ(right["verdict"], "correct");
  EXPECT_LT(right["schedules"], 60);
  EXPECT_THAT(explore(after_cart(sell_unlocked)).out, AllOf(HasSubstr("is violated"), Not(HasSubstr("carts"))));
}

TEST_F(ProxiedService, TheOrdersOfWholeRequestsComeFirstAndNoCookieIsShown) {
  const auto check_then_pay = [](MysqlConnection& db, const WebRequest& request) {
    if (request.path == "/check") return db.run("SELECT remain FROM seats").number() > 0 ? 200U : 409U;
    db.run("UPDATE seats SET remain = remain - 1");
    db.run(fmt::format("INSERT INTO tickets (owner) VALUES ('{}')", request.cookie("sid")));
    return 201U;
  };
  const Ran ran = explore(check_then_pay, "--output=out", R"lua(function purchase()
      if http("POST", "/check").status == 409 then return "sold_out" end
      return http("POST", "/pay").status == 201 and "sold" or "failed"
    end)lua");
  EXPECT_THAT(ran.out,
              AllOf(HasSubstr("in different requests"), HasSubstr("VALUES ('***')"), Not(HasSubstr("continued"))))
      << ran.err;
  EXPECT_THAT(read("out/witness.json"), Not(HasSubstr("hunter3")));
}

TEST_F(ProxiedService, AFaultWithOneBuyerAtATimeIsNotCalledARace) {
  const Ran ran = explore(
      [](MysqlConnection& db, const WebRequest& request) { return sell_locked(db, request) > 0 ? 201U : 409U; });
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, HasSubstr("one after the other, so the fault is not a race"));
}

TEST_F(ProxiedService, TrafficThatPassesNoProxyIsInconclusive) {
  uses_proxy = false;
  const Ran searched = explore(sell_unlocked);
  EXPECT_EQ(searched.status, 4) << searched.err;
  EXPECT_THAT(searched.out, HasSubstr("never passed the proxy"));
  const Ran raced = command("run --threads=1 --requests=2", sell_locked);
  EXPECT_EQ(raced.status, 4) << raced.err;
  EXPECT_THAT(raced.out, HasSubstr("Nothing passed the proxy"));
}

TEST_F(ProxiedService, AStatementThatAJobSendsTooIsInconclusive) {
  const std::jthread job = in_background([](MysqlConnection& db) { db.run("SELECT remain FROM seats FOR UPDATE"); });
  const Ran ran = explore(sell_locked, "--stock=1");
  EXPECT_EQ(ran.status, 4) << ran.out;
  EXPECT_THAT(ran.out, HasSubstr("attributed: SELECT remain FROM seats FOR UPDATE"));
}

TEST_F(ProxiedService, OrdersThatAWorkerWritesAreInconclusive) {
  std::atomic<int> queued = 0;
  const std::jthread worker = in_background([&](MysqlConnection& db) {
    for (; queued > 0; --queued) db.run("INSERT INTO tickets VALUES ()");
  });
  const Ran ran = explore(
      [&](MysqlConnection& db, const WebRequest&) {
        if (db.run("UPDATE seats SET remain = remain - 1 WHERE remain > 0").matched == 0) return 409U;
        ++queued;
        return 202U;
      },
      "--stock=1");
  EXPECT_EQ(ran.status, 4) << ran.out;
  EXPECT_THAT(ran.out, HasSubstr("outside the buyers' requests"));
}

TEST_F(ProxiedService, ARaceInsideAProcedureNeverPasses) {
  test_admin().run(R"(CREATE PROCEDURE shop.buy() BEGIN
    SELECT remain INTO @left FROM seats;
    IF @left > 0 THEN UPDATE seats SET remain = @left - 1; INSERT INTO tickets VALUES (); END IF; END)");
  const Ran ran = explore([](MysqlConnection& db, const WebRequest&) {
    db.run("CALL buy()", ResultDetail::described);
    return db.run("SELECT @left").number() > 0 ? 201U : 409U;
  });
  // The buyers that are sent together at the end may meet inside it.
  EXPECT_THAT(ran.out, HasSubstr(ran.status == 1 ? "found no order of statements" : "in several parts"));
  EXPECT_NE(ran.status, 0);
}

// No statement lies between the check of the flag and its setting. Each buyer waits there for the other, but not for as
// long as the search would wait for a silent request.
TEST_F(ProxiedService, ARaceInMemoryIsFoundWithFreeBuyers) {
  std::mutex mutex;
  std::condition_variable arrival;
  int in_window = 0;
  const Ran ran = explore(
      [&](MysqlConnection& db, const WebRequest& request) {
        std::unique_lock lock(mutex);
        ++in_window;
        arrival.notify_all();
        const bool met_another = in_window > 1 || arrival.wait_for(lock, 60ms) == std::cv_status::no_timeout;
        --in_window;
        lock.unlock();
        return met_another ? 201U : sell_locked(db, request);
      },
      "--stock=1");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, AllOf(HasSubstr("is not held"), HasSubstr("found no order of statements")));
}

TEST_F(ProxiedService, ARequestThatGoesOnBesideItsHeldCallKeepsItsStatements) {
  const Ran ran = explore(
      [&](MysqlConnection& db, const WebRequest& request) {
        const std::jthread beside([&] {
          const MysqlThread library_state;
          connection().run("SELECT COUNT(*) FROM tickets");
        });
        db.run("SELECT MAX(id) FROM tickets");
        return sell_locked(db, request);
      },
      "--stock=2");
  EXPECT_EQ(ran.status, 0) << ran.out;
}

TEST_F(ProxiedService, ATimeoutThatTheSearchCausedIsNotBlamed) {
  for (const Nanos stall : {0ms, 150ms}) {
    int holders = 0;
    const auto stall_sometimes = [&] {
      if (++holders % 5 == 0) std::this_thread::sleep_for(stall);
    };
    const Ran ran = explore(under_mutex(kClearWait, stall_sometimes), "--stock=2");
    EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
    EXPECT_THAT(ran.out, HasSubstr("assumed to be a timeout"));
  }
}

TEST_F(ProxiedService, ATimeoutThatCouldBeASlowAnswerIsInconclusive) {
  for (const auto& [work, timeout] : {std::pair(100ms, 200ms), std::pair(0ms, 25ms)}) {
    const Ran ran = explore(under_mutex(timeout, [&] { std::this_thread::sleep_for(work); }), "--stock=2");
    EXPECT_EQ(ran.status, 4) << ran.out << ran.err;
    EXPECT_THAT(ran.out, HasSubstr("may have caused a timeout"));
  }
}

TEST_F(ProxiedService, ALateRefusalAfterTwoPreemptionsIsInconclusive) {
  std::atomic<int> started = 0;
  std::atomic<int> inside = 0;
  const auto refuse_if_overtaken = [&](MysqlConnection& db, const WebRequest& request) {
    const int number = ++started;
    ++inside;
    db.run("SELECT MAX(remain) FROM seats");
    const bool is_overtaken = started > number && inside > 1;
    if (is_overtaken) std::this_thread::sleep_for(25ms);
    const unsigned status = is_overtaken ? 429 : sell_locked(db, request);
    --inside;
    return status;
  };
  const Ran ran = command("explore --preemptions=2 --users=2 --stock=2", refuse_if_overtaken);
  EXPECT_EQ(ran.status, 4) << ran.out << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("status 429"));
}

TEST_F(ProxiedService, GivingUpAHeldStatementIsInconclusive) {
  std::mutex mutex;
  std::vector<std::future<void>> reads;
  const Ran ran = explore(
      [&](MysqlConnection& db, const WebRequest& request) {
        const std::lock_guard lock(mutex);
        reads.push_back(std::async(std::launch::async, [&] {
          const MysqlThread library_state;
          connection().run("SELECT MAX(remain) FROM seats");
        }));
        return reads.back().wait_for(300ms) == std::future_status::ready ? sell_unlocked(db, request) : 429U;
      },
      "--stock=2");
  EXPECT_EQ(ran.status, 4) << ran.out << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("may have caused a timeout"));
}

TEST_F(ProxiedService, ADeadlineThatPassesWhileARequestIsHeldIsInconclusive) {
  std::mutex mutex;
  const Ran ran = explore(
      [&](MysqlConnection& db, const WebRequest& request) {
        const std::lock_guard lock(mutex);
        const Time deadline = Clock::now() + 300ms;
        db.run("SELECT MAX(remain) FROM seats");
        return Clock::now() < deadline ? sell_unlocked(db, request) : 429U;
      },
      "--stock=2");
  EXPECT_EQ(ran.status, 4) << ran.out << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("may have caused a timeout"));
}

TEST_F(ProxiedService, ARefusalWithNoWaitIsUndersold) {
  const Ran ran = explore(under_mutex(0ms, [] {}), "--stock=2");
  EXPECT_EQ(ran.status, 1) << ran.out << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("is undersold"));
  EXPECT_THAT(ran.out, testing::ContainsRegex("POST /buy.*POST /buy +status 429.*POST /buy, continued"));
}

TEST_F(ProxiedService, ARaceBeforeTheFirstStatementIsCalledARace) {
  std::atomic<int> inside = 0;
  const Ran ran = explore(
      [&](MysqlConnection& db, const WebRequest& request) {
        const unsigned status = ++inside > 1 ? 201 : sell_locked(db, request);
        --inside;
        return status;
      },
      "--instances=2");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, AllOf(HasSubstr("it has begun, and is held"), Not(HasSubstr("not a race"))));
  EXPECT_THAT(ran.err, HasSubstr("give one URL for each instance"));
}

TEST_F(ProxiedService, ASlowAnswerAfterADeadlockIsUndersold) {
  const Ran ran = explore(
      [](MysqlConnection& db, const WebRequest& request) {
        unsigned status = 429;
        if (!succeeds([&] { status = sell(db, request, " LOCK IN SHARE MODE"); })) std::this_thread::sleep_for(100ms);
        return status;
      },
      "--stock=2");
  EXPECT_EQ(ran.status, 1) << ran.out << ran.err;
  EXPECT_THAT(ran.out, AllOf(HasSubstr("is undersold"), HasSubstr("failed_deadlock")));
}

TEST_F(ProxiedService, ATimeoutOfTheRetryAfterADeadlockIsNotBlamed) {
  std::shared_timed_mutex mutex;
  const Ran ran = explore(
      [&](MysqlConnection& db, const WebRequest& request) {
        unsigned status = 429;
        std::shared_lock with_others(mutex);
        if (succeeds([&] { status = sell(db, request, " LOCK IN SHARE MODE"); })) return status;
        with_others.unlock();
        db.run("SELECT MAX(remain) FROM seats");
        const std::unique_lock alone(mutex, kClearWait);
        return alone.owns_lock() ? sell_locked(db, request) : status;
      },
      "--stock=2");
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("assumed to be a timeout"));
}

TEST_F(ProxiedService, RunCountsItsStatementsAndDelaysThem) {
  const Ran ran = command("run --threads=1 --requests=4 --stock=4 --rtt=2ms --format=json", sell_locked);
  const Json run = ran.first_run();
  EXPECT_GE(run["sql_statements"], 4 * 5);
  EXPECT_GE(run["rtt_slept_ms"], 2);
  EXPECT_GE(run["time_commit_ms"], 2);
  EXPECT_GE(run["time_sql_ms"], 4 * 2);
  EXPECT_EQ(run["deadlocks"], 0);
  EXPECT_TRUE(run["redis_commands"].is_null());
  EXPECT_EQ(ran.json()["environment"]["proxy"], "MySQL");
}

TEST_F(ProxiedService, RunDelaysItsCommitsWhileTheRowIsLocked) {
  const std::string run = "run --threads=4 --requests=8 --stock=8 --commit-delay=20ms --search=off --format=json";
  const Json locked = command(run, sell_locked).first_run();
  EXPECT_LE(locked["sales_per_second"], 50);
  EXPECT_GE(locked["commit_delay_slept_ms"], 20);
  EXPECT_THAT(findings_of(locked), Not(HasSubstr("no COMMIT")));

  const auto sell_with_autocommit = [](MysqlConnection& db, const WebRequest&) {
    db.run("UPDATE seats SET remain = remain - 1");
    db.run("INSERT INTO tickets VALUES ()");
    return 201U;
  };
  const Json alone = command(run, sell_with_autocommit).first_run();
  EXPECT_GE(alone["latency_p50_ms"], 2 * 20);
  EXPECT_GT(alone["commit_delay_slept_ms"], 20) << "a measured delay is always longer than the one asked for";
  EXPECT_THAT(findings_of(alone), HasSubstr("16 writes had no COMMIT"));
  EXPECT_THAT(command("run --redis-rtt=1ms", sell_locked).err, HasSubstr("redis-rtt needs redis_proxy"));
}

TEST_F(ProxiedService, RunNamesTheCauseOfItsDeadlocks) {
  std::latch both_have_read(2);
  const auto upgrade = [&](MysqlConnection& db, const WebRequest&) {
    db.run("BEGIN");
    db.run("SELECT remain FROM seats LOCK IN SHARE MODE");
    both_have_read.arrive_and_wait();
    if (!succeeds([&] { db.run("UPDATE seats SET remain = remain - 1"); })) return 429U;
    db.run("INSERT INTO tickets VALUES ()");
    db.run("COMMIT");
    return 201U;
  };
  const Json run = command("run --threads=2 --requests=2 --stock=2 --search=off --format=json", upgrade).first_run();
  EXPECT_EQ(run["deadlocks_shared_upgrade"], 1);
  EXPECT_THAT(findings_of(run), HasSubstr("lock upgrade"));
}

TEST_F(ProxiedService, RunCanDropItsConnections) {
  const Json run =
      command("run --threads=1 --requests=20 --stock=10 --fault=drop-connections --format=json", sell_locked)
          .first_run();
  EXPECT_EQ(run["verdict"], "correct") << findings_of(run);
  EXPECT_EQ(run["unknown"], 1);
  EXPECT_THAT(command("run --fault=kill-instance", sell_locked).err, HasSubstr("the only fault for a service"));
}

TEST_F(ProxiedService, ARaceThatTheLoadMissesIsUnsafe) {
  std::atomic<int> requests = 0;
  const auto safe_during_the_load = [&](MysqlConnection& db, const WebRequest& request) {
    return ++requests <= 2 ? sell_locked(db, request) : sell_unlocked(db, request);
  };
  const Ran ran = command("run --threads=2 --requests=2 --stock=1 --format=json", safe_during_the_load);
  EXPECT_EQ(ran.first_run()["verdict"], "unsafe") << ran.out;
  EXPECT_THAT(dumped(ran.first_run()["evidence"]["witness"]), HasSubstr("POST /buy"));
}

TEST(ShownCall, IsShortAndHoldsNoSecret) {
  const auto shown = [](const std::string& text) { return shown_call({.text = text}); };
  const std::string columns = fmt::to_string(fmt::join(std::vector<std::string>(20, "`t`.`name`"), ", "));
  EXPECT_EQ(shown("SELECT " + columns + "\n  FROM `t` WHERE `t`.`id` = 7 FOR UPDATE"),
            "SELECT ... FROM t WHERE t.id = 7 FOR UPDATE");
  EXPECT_EQ(shown("SELECT 1 FROM u WHERE name = 'ann' AND u.password = SHA1('abc') AND token IN ('a', 'b')"),
            "SELECT 1 FROM u WHERE name = 'ann' AND u.password = SHA1(***) AND token IN (***, ***)");
  EXPECT_EQ(shown("INSERT INTO u (id, pwd) VALUES (1, 'a'), (2, MD5('b'))"),
            "INSERT INTO u (id, pwd) VALUES (1, ***), (2, MD5(***))");
  EXPECT_EQ(shown("UPDATE u SET sid = 'f81d4fae7dec11d0a765'"), "UPDATE u SET sid = '***'");
  EXPECT_EQ(shown(R"(UPDATE s SET data = '{\"password\":\"abc\"}')"),
            R"(UPDATE s SET data = '{\"password\":\"***\"}')");
  EXPECT_EQ(shown_call({.text = "HSET user:1 token abc", .server = Server::redis}), "HSET user:1 token ***");
}

}  // namespace
}  // namespace stockbench
