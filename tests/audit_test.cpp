
#include "harness.h"

namespace stockbench {
namespace {

// A hand-made history. Each request is over before the next arrives, unless a test says otherwise.
struct Story {
  Settings settings;
  std::vector<Record> records;
  std::vector<int32_t> reads;
  std::vector<bool> rows;
  bool cut_short = false;

  explicit Story(const std::string& given) : settings(resolve(values_of(given), {})) {}

  Record& add(Outcome outcome, std::optional<int64_t> read = {}) {
    const Nanos now = 10ms * std::ssize(records);
    Record& record = records.emplace_back(Record{now, now + 1ms, now + 2ms});
    record.outcome = outcome;
    record.set(Flag::started);
    if (read) record.set(Flag::absolute_write);
    reads.resize(records.size() * static_cast<size_t>(settings.items), static_cast<int32_t>(read.value_or(0)));
    rows.push_back(outcome == Outcome::sold);
    return record;
  }

  Record& cancel(RequestId order, std::optional<int64_t> read = {}) {
    Record& record = add(Outcome::cancelled, read);
    record.kind = RequestKind::cancellation;
    record.link = order;
    rows[order - 1] = false;
    return record;
  }

  Audit judged(const Observed& state) const { return audit(settings, {records, reads, {}, cut_short, true}, state); }
  Audit judged(int64_t stock) const {
    if (!settings.orders) return judged(Observed{{stock}});
    return judged(Observed{{stock}, {}, {{std::ranges::count(rows, true), rows}}});
  }
};

TEST(Audit, NamesTheTwoRequestsOfALostUpdate) {
  Story story("stock=84");
  story.add(Outcome::sold, 84);
  story.add(Outcome::sold, 84);
  const Audit audit = story.judged(83);
  EXPECT_EQ(audit.verdict, Verdict::violated);
  EXPECT_EQ(audit.lost_updates, 1);
  EXPECT_THAT(findings_of(audit), HasSubstr("Requests 1 and 2 both read 84 and both wrote 83."));
}

TEST(Audit, SeesLostUpdatesWhoseTotalsBalance) {
  Story story("stock=10 cancel-share=0.5");
  story.add(Outcome::sold, 10);
  story.add(Outcome::sold, 10);
  story.cancel(1, 9);
  story.cancel(2, 9);
  EXPECT_EQ(story.judged(10).lost_updates, 0);
  EXPECT_EQ(story.judged(10).verdict, Verdict::violated);
}

TEST(Audit, AnUnknownRequestTookItsWholeQuantityOrNothing) {
  Story story("stock=10 quantity=2 orders=off");
  story.add(Outcome::unknown);
  EXPECT_EQ(story.judged(10).lost_updates, 0);
  EXPECT_EQ(story.judged(8).lost_updates, 0);
  EXPECT_EQ(story.judged(9).verdict, Verdict::violated);
  EXPECT_THAT(findings_of(story.judged(9)), HasSubstr("bought 0 to 2 in steps of 2, but the database has 9 left"));
  story.records[0].set(Flag::unsettled);
  EXPECT_EQ(story.judged(9).lost_updates, 0);
}

TEST(Audit, LetsAValueRecurAfterACancellation) {
  Story story("stock=10 cancel-share=0.5");
  story.add(Outcome::sold, 10);
  story.cancel(1, 9);
  story.add(Outcome::sold, 10);
  EXPECT_EQ(story.judged(9).verdict, Verdict::correct);
}

TEST(Audit, SeesAnOversaleThatACancellationLaterHid) {
  Story story("stock=1 cancel-share=0.5");
  story.add(Outcome::sold);
  story.add(Outcome::sold);
  story.cancel(2);
  EXPECT_EQ(story.judged(0).oversold, 1);
  EXPECT_EQ(story.judged(0).verdict, Verdict::violated);
}

TEST(Audit, SeesMissingAndOrphanOrdersThatBalance) {
  Story story("stock=1");
  story.add(Outcome::sold);
  story.add(Outcome::sold_out);
  story.rows = {false, true};
  const Audit audit = story.judged(0);
  EXPECT_EQ(audit.missing_orders, 1);
  EXPECT_EQ(audit.orphan_orders, 1);
  EXPECT_EQ(audit.verdict, Verdict::violated);
}

TEST(Audit, CountsEachUnsoldUnitOnce) {
  Story story("stock=5 quantity=2");
  story.add(Outcome::sold);
  for (int failures = 0; failures < 4; ++failures) story.add(Outcome::failed_deadlock);
  EXPECT_EQ(story.judged(3).undersold, 2);
  EXPECT_EQ(story.judged(3).verdict, Verdict::undersold);
}

TEST(Audit, DoesNotBlameASoldOutForStockThatCameBackLater) {
  Story story("stock=1 cancel-share=0.5");
  story.add(Outcome::sold);
  story.add(Outcome::sold_out);
  story.cancel(1);
  EXPECT_EQ(story.judged(1).verdict, Verdict::correct);
  story.add(Outcome::sold_out);
  EXPECT_EQ(story.judged(1).verdict, Verdict::undersold);
}

TEST(Audit, AppliesThePerUserLimit) {
  Story story("stock=9 requests=4 users=2 per-user=1");
  story.add(Outcome::sold);
  story.add(Outcome::failed_deadlock);
  EXPECT_EQ(story.judged(8).verdict, Verdict::correct) << "that user had their one already";
  story.add(Outcome::sold);
  story.add(Outcome::sold);
  EXPECT_EQ(story.judged(6).duplicates, 1);
}

TEST(Audit, ARefusalOfAUsersOnlyRequestIsUndersold) {
  Story story("stock=2 requests=2 per-user=1");
  story.add(Outcome::sold);
  story.add(Outcome::refused);
  EXPECT_EQ(story.judged(1).verdict, Verdict::undersold);
}

TEST(Audit, ARefusalThatTheSearchCausedIsNotUndersold) {
  Story story("stock=2 requests=2 per-user=1");
  story.add(Outcome::sold);
  story.add(Outcome::refused).set(Flag::excused);
  EXPECT_EQ(story.judged(1).verdict, Verdict::correct);
}

TEST(Audit, ARefusalNeedsAnOrderOrARequestThatCouldHaveHeldTheClaim) {
  Story story("stock=9 requests=4 users=1 per-user=2");
  story.add(Outcome::sold);
  story.add(Outcome::refused);
  story.add(Outcome::refused);
  EXPECT_EQ(story.judged(8).undersold, 1);
  story.add(Outcome::failed_connection).set(Flag::excused);
  EXPECT_EQ(story.judged(8).verdict, Verdict::correct);
}

TEST(Audit, ARequestThatTheTimeoutCutOffMayBeHalfDone) {
  Story story("stock=5");
  story.cut_short = true;
  story.add(Outcome::sold);
  story.add(Outcome::failed_other).set(Flag::unsettled);
  EXPECT_EQ(story.judged(3).verdict, Verdict::inconclusive);
  story.rows[1] = true;
  EXPECT_EQ(story.judged(4).verdict, Verdict::inconclusive);
  EXPECT_EQ(story.judged(2).verdict, Verdict::violated);
}

TEST(Audit, SettlesAnUnknownByItsOrderRow) {
  Story story("stock=5 fault=restart-mysql");
  story.add(Outcome::sold);
  story.add(Outcome::unknown).set(Flag::excused);
  EXPECT_EQ(story.judged(4).verdict, Verdict::correct);
  EXPECT_EQ(story.judged(3).verdict, Verdict::violated);
  story.rows[1] = true;
  EXPECT_EQ(story.judged(3).verdict, Verdict::correct);
  EXPECT_EQ(story.judged(4).verdict, Verdict::violated);
}

TEST(Audit, JudgesAnUnknownWithinBoundsWithoutOrderRows) {
  Story story("stock=2 orders=off fault=restart-mysql");
  story.add(Outcome::sold);
  for (int unknowns = 0; unknowns < 2; ++unknowns) story.add(Outcome::unknown).set(Flag::excused);
  EXPECT_EQ(story.judged(2).verdict, Verdict::violated);
  EXPECT_EQ(story.judged(1).verdict, Verdict::correct);
  EXPECT_EQ(story.judged(0).verdict, Verdict::correct);
  EXPECT_EQ(story.judged(-1).oversold, 1);
}

TEST(Audit, ARunCutShortIsInconclusiveUnlessItBroke) {
  Story story("stock=5");
  story.add(Outcome::sold);
  story.add(Outcome::failed_other);
  story.cut_short = true;
  EXPECT_EQ(story.judged(4).verdict, Verdict::inconclusive);
  EXPECT_EQ(story.judged(5).verdict, Verdict::violated);
}

TEST(Audit, CountsTheOvertaken) {
  Story story("stock=1");
  story.add(Outcome::sold_out).answered = 1s;
  story.add(Outcome::sold);
  story.add(Outcome::sold_out);
  EXPECT_EQ(story.judged(0).overtaken, 1);
}

// A shop that serves its requests one at a time, and rightly.
struct SerialShop {
  Story story;
  std::vector<int64_t> stock;

  static std::string any_settings() {
    return fmt::format(
        "requests=40 users={} per-user={} stock={} quantity={} products=3 items={} skew=1 cancel-share={} seed={}",
        *rc::gen::inRange(1, 41), *rc::gen::element<std::string>("none", "1", "2"), *rc::gen::inRange(0, 30),
        *rc::gen::inRange(1, 4), *rc::gen::inRange(1, 4), *rc::gen::element(0.0, 0.3), *rc::gen::inRange(0, 1000));
  }

  SerialShop() : story(any_settings()), stock(3, story.settings.stock) {
    const Settings& settings = story.settings;
    const Requests requests(settings);
    std::map<uint32_t, int64_t> held;
    std::vector<RequestId> orders;
    for (RequestId id = 1; id <= settings.requests; ++id) {
      const bool cancels = requests.planned_kind(id) == RequestKind::cancellation && !orders.empty();
      const Request request =
          cancels ? requests.make(id, RequestKind::cancellation, orders.back()) : requests.make_purchase(id);
      if (!cancels && settings.per_user > 0 && held[request.user] >= settings.per_user) {
        story.add(Outcome::refused);
      } else if (!cancels && std::ranges::any_of(request.products(),
                                                 [&](ProductId one) { return stock[one - 1] < settings.quantity; })) {
        story.add(Outcome::sold_out);
      } else {
        cancels ? story.cancel(orders.back(), 0) : story.add(Outcome::sold, 0);
        cancels ? orders.pop_back() : orders.push_back(id);
        held[request.user] += cancels ? -1 : 1;
        move_stock(request, cancels ? settings.quantity : -settings.quantity);
      }
    }
  }

  void move_stock(const Request& request, int64_t change) {
    for (size_t item = 0; item < request.item_count; ++item) {
      story.reads[(request.id - 1) * size_t{request.item_count} + item] =
          static_cast<int32_t>(stock[request.items[item] - 1]);
      stock[request.items[item] - 1] += change;
    }
  }

  Verdict verdict() const {
    return story.judged(Observed{stock, {}, {{std::count(story.rows.begin(), story.rows.end(), true), story.rows}}})
        .verdict;
  }
};

RC_GTEST_PROP(AuditProperty, ASerialHistoryIsCorrectHoweverEarlyItsRequestsArrivedOrLateTheyHeard, ()) {
  SerialShop shop;
  for (Record& record : shop.story.records) {
    record.arrived -= 1ms * *rc::gen::inRange(0, 100);
    record.answered += 1ms * *rc::gen::inRange(0, 100);
  }
  RC_ASSERT(shop.verdict() == Verdict::correct);
}

RC_GTEST_PROP(AuditProperty, AnyOneCorruptionIsAViolation, ()) {
  SerialShop shop;
  const auto request = *rc::gen::inRange<size_t>(0, 40);
  const int corruption = *rc::gen::inRange(0, 3);
  if (corruption == 0) shop.stock[request % 3] += *rc::gen::element(-2, -1, 1, 2);
  if (corruption == 1) shop.story.rows[request].flip();
  if (corruption == 2) {
    Outcome& outcome = shop.story.records[request].outcome;
    outcome = is_success(outcome) ? Outcome::failed_deadlock : Outcome::sold;
  }
  RC_ASSERT(shop.verdict() == Verdict::violated);
}

}  // namespace
}  // namespace stockbench
