// Redis holds the count and admits or refuses in one script; only winners write to MySQL. The per-user limit is
// in the script too, or a buyer doomed to be refused would hold a unit that others are turned away from.
#include "workloads/stock/purchase.h"
#include "workloads/stock/stock_fixture.h"

namespace stockbench {
namespace {

// KEYS: the stock by product, the orders by user. ARGV: units, per-user limit, user, products.
constexpr RedisScript kAdmit{"admit", R"(
  local units, limit = tonumber(ARGV[1]), tonumber(ARGV[2])
  if limit > 0 and tonumber(redis.call('hget', KEYS[2], ARGV[3]) or 0) >= limit then return 'refused' end
  for at = 4, #ARGV do
    if tonumber(redis.call('hget', KEYS[1], ARGV[at]) or 0) < units then return 'sold out' end
  end
  for at = 4, #ARGV do redis.call('hincrby', KEYS[1], ARGV[at], -units) end
  if limit > 0 then redis.call('hincrby', KEYS[2], ARGV[3], 1) end
  return 'admitted')"};

constexpr RedisScript kGiveBack{"give back", R"(
  for at = 4, #ARGV do redis.call('hincrby', KEYS[1], ARGV[at], ARGV[1]) end
  if ARGV[2] ~= '0' then redis.call('hincrby', KEYS[2], ARGV[3], -1) end
  return 'ok')"};

// The order row is MySQL's record of a sale. Without order rows, the stock row is.
class WinnersWrite : public Purchase {
 public:
  using Purchase::Purchase;

 private:
  std::optional<int64_t> read(size_t /*item*/) override { return std::nullopt; }
  Refusal write(size_t item) override { return settings().orders ? Refusal() : Purchase::write(item); }
};

std::string call(Buyer& buyer, const RedisScript& script) {
  RedisCommand arguments = {std::to_string(buyer.settings().quantity), std::to_string(buyer.settings().per_user),
                            std::to_string(buyer.request().user)};
  for (const ProductId product : buyer.request().products()) arguments.push_back(std::to_string(product));
  return buyer.redis().eval(script, {buyer.run().key("stock"), buyer.run().key("users")}, arguments, Phase::redis).text;
}

Outcome attempt(Buyer& buyer) {
  const auto give_back = [&] { try_to_clean_up(buyer, [&] { call(buyer, kGiveBack); }); };
  const bool buying = buyer.request().is_purchase();
  if (buying) {
    const std::string answer = call(buyer, kAdmit);
    if (answer != "admitted") return answer == "refused" ? Outcome::refused : Outcome::sold_out;
  }
  try {
    const Outcome outcome = WinnersWrite(buyer).transact();
    if (outcome != Outcome::sold) give_back();
    return outcome;
  } catch (const StoreError&) {
    // After an unanswered COMMIT the unit stays taken: losing one is better than selling it twice.
    if (buying && !buyer.record().has(Flag::commit_sent)) give_back();
    throw;
  }
}

class CounterFixture : public StockFixture {
 public:
  using StockFixture::StockFixture;

 private:
  void add_stock() override {
    constexpr int64_t kProductsPerCommand = 10'000;
    for (int64_t first = 1; first <= settings().products; first += kProductsPerCommand) {
      const int64_t last = std::min(settings().products, first + kProductsPerCommand - 1);
      RedisCommand set = {"HSET", run().key("stock")};
      for (int64_t product = first; product <= last; ++product) {
        set.insert(set.end(), {std::to_string(product), std::to_string(settings().stock)});
      }
      servers().redis().admin().run(set);
    }
  }

  std::vector<int64_t> remaining() override {
    const RedisReply pairs = servers().redis().admin().run({"HGETALL", run().key("stock")});
    std::vector<int64_t> units(static_cast<size_t>(settings().products));
    for (size_t at = 0; at + 1 < pairs.elements.size(); at += 2) {
      units.at(std::stoul(pairs.elements[at].text) - 1) = std::stoll(pairs.elements[at + 1].text);
    }
    return units;
  }

  Observed observe(int64_t requests) override {
    Observed observed = StockFixture::observe(requests);
    if (!settings().orders) observed.second_copy = tables().remaining();
    return observed;
  }
};

const Registration kRedisCounter({
    .name = "redis-counter",
    .summary = "Redis decides; only buyers who get a unit write to MySQL",
    .guarantee = "Correct while nothing crashes. No transaction covers both Redis and MySQL, so they can disagree "
                 "after a crash.",
    .protocol = {"EVAL <admit> stock users", "BEGIN",
                 "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (1, 1, 1, 1)", "COMMIT"},
    .position = 120,
    .style = ChartStyle{"#ee99aa", 9},
    .settings = {.ignores = {SettingId::precheck}},
    .create = stateless(attempt),
    .needs_redis = true,
    .fixture = make_fixture<CounterFixture>,
});

}  // namespace
}  // namespace stockbench
