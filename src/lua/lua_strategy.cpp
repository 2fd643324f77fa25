#include "lua/lua_strategy.h"

#include <unordered_map>

#include "lua/lua_stockroom.h"
#include "lua/script.h"
#include "shop/buyer.h"
#include "shop/deadlock_cause.h"
#include "store/sql_text.h"

namespace stockbench {
namespace {

using Compiled = std::shared_ptr<const CompiledScript>;

constexpr size_t kMaxSourceBytes = 1 << 20;
constexpr Nanos kLoadingTime = 2s;

// Each statement is read once for an instance, since most are sent while a row is locked.
class Statements {
 public:
  struct Known {
    bool writes, locks, named_lock;
  };

  Known look_up(const std::string& written, const Shop& shop) {
    constexpr size_t kMostKept = 256;
    const std::lock_guard lock(mutex_);
    if (const auto found = known_.find(written); found != known_.end()) return found->second;
    const Footprint footprint = Footprint::of(written);
    shop.sql_guard->check_for_buyer(written);
    Known known{footprint.writes() || footprint.verb == "call",
                footprint.mode != Footprint::Mode::none || footprint.named_lock, footprint.named_lock};
    if (known_.size() < kMostKept) known_.emplace(written, known);
    return known;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, Known> known_;
};

class BuyersScript : public ScriptHost {
 public:
  BuyersScript(const CompiledScript& compiled, Buyer& buyer, Statements& statements, RedisGuard& redis_guard)
      : buyer_(buyer),
        statements_(statements),
        redis_guard_(redis_guard),
        script_(compiled, *this, Random(static_cast<uint64_t>(buyer.settings().seed), buyer.steps().thread()).next()) {
    buyer.describe_results();
  }

  Outcome attempt() {
    Outcome outcome{};
    try {
      outcome = ask();
    } catch (const std::exception&) {
      buyer_.rollback();
      buyer_.leave_session();
      throw;
    }
    buyer_.rollback();
    if (buyer_.leave_session() > 0) {
      throw InputError("{}: it returned {} while it held a named lock; call RELEASE_LOCK first",
                       script_.place_of("purchase"), name_of(outcome));
    }
    return outcome;
  }

 private:
  Outcome ask() {
    const bool cancelling = buyer_.request().cancels != 0;
    const char* function = cancelling ? "cancel" : "purchase";
    const std::string answer = script_.answer(function, buyer_.request());
    const std::string word = replaced(canonical_name(answer), " ", "-");
    if (word == "conflict") return Outcome::failed_conflict;
    if (word == "lock-timeout") return Outcome::failed_lock_timeout;
    if (word == "sold-out" && !cancelling) return Outcome::sold_out;
    if (word == "refused" && !cancelling) return Outcome::refused;
    if (word != (cancelling ? "cancelled" : "sold")) {
      throw InputError("{}: {}() returned {}; it must return {}, \"conflict\" or \"lock_timeout\"",
                       script_.place_of(function), function,
                       answer.empty() ? "no answer" : "'" + shortened(one_line(answer), 40) + "'",
                       cancelling ? R"("cancelled")" : R"("sold", "sold_out", "refused")");
    }
    if (buyer_.in_transaction()) {
      throw InputError("{}: {}() returned \"{}\" with its transaction still open; call commit() first",
                       script_.place_of(function), function, word);
    }
    return cancelling ? Outcome::cancelled : Outcome::sold;
  }

  const Shop& shop() const override { return buyer_.shop(); }

  SqlResult sql(const std::string& written, const std::vector<std::string>& literals) override {
    const Statements::Known known = statements_.look_up(written, shop());
    const std::string statement = bind_parameters(written, literals);
    if (known.named_lock) buyer_.keep_session();
    if (known.writes) return buyer_.write(statement);
    SqlResult result = known.locks ? buyer_.query_locking(statement) : buyer_.query(statement);
    if (known.named_lock && !shop().mysql.is_private) check_for_foreign_holder(statement, result);
    return result;
  }

  // A lock name that key() did not make is shared with everybody on the server.
  void check_for_foreign_holder(const std::string& statement, const SqlResult& answer) {
    const std::string_view name = named_lock_in(statement);
    if (name.empty() || name.substr(1).starts_with(shop().name_prefix)) return;
    Control& control = buyer_.instance().history().control();
    control.remark.leave(fmt::format("Other clients of this server share the lock {}. Name it with key().", name));
    if (answer.rows() != 1 || answer.text() != "0") return;
    const SqlResult foreign =
        buyer_.query(fmt::format("SELECT IS_FREE_LOCK(CONCAT({0}, holder)) FROM (SELECT IS_USED_LOCK({1}) AS holder) "
                                 "AS found WHERE holder IS NOT NULL",
                                 sql_literal(session_mark_prefix(shop().mysql.owner_mark)), name));
    if (foreign.rows() == 1 && foreign.number() == 1)
      control.doubt.leave(fmt::format("Another client held the lock {}.", name));
  }

  RedisReply redis(const RedisCommand& command) override {
    return buyer_.send_redis(redis_guard_.checked(command), fmt::to_string(fmt::join(command, " ")), Phase::redis,
                             true);
  }

  void begin() override {
    if (buyer_.in_transaction()) throw InputError("begin() was called inside a transaction");
    buyer_.begin();
  }

  void commit() override {
    if (!buyer_.in_transaction()) throw InputError("commit() was called with no transaction open");
    buyer_.commit();
  }

  void rollback() override { buyer_.rollback(); }
  void sleep(Nanos time) override { buyer_.steps().sleep({Step::Kind::poll, Phase::backoff, "sleep"}, time); }

  // The parent ends the process at the timeout; the search, which has no process to end, dismisses its buyers.
  void still_running(const std::string& file_and_line) override {
    Control& control = buyer_.instance().history().control();
    control.remark.leave(file_and_line + "the script computed for a long time here, and may be in an endless loop.");
    if (control.dismissed.raised()) throw InputError("{}the script was still running", file_and_line);
  }

  Buyer& buyer_;
  Statements& statements_;
  RedisGuard& redis_guard_;
  Script script_;
};

class LuaStrategy : public Strategy {
 public:
  LuaStrategy(Compiled compiled, const Instance& instance)
      : compiled_(std::move(compiled)),
        redis_guard_(instance.shop().redis, instance.shop().name_prefix),
        scripts_(static_cast<size_t>(instance.shop().settings.threads)) {}

  void equip(Buyer& buyer) override {
    scripts_[buyer.steps().thread()] = std::make_unique<BuyersScript>(*compiled_, buyer, statements_, redis_guard_);
  }
  void unequip(Buyer& buyer) override { scripts_[buyer.steps().thread()].reset(); }
  Outcome attempt(Buyer& buyer) override { return scripts_[buyer.steps().thread()]->attempt(); }

 private:
  Compiled compiled_;
  Statements statements_;
  RedisGuard redis_guard_;
  std::vector<std::unique_ptr<BuyersScript>> scripts_;
};

SettingUse settings_of(Script& script, const std::string& name) {
  SettingUse use{.ignores = {"early-read", "precheck"}};
  for (const auto& [key, value] : script.defaults()) {
    try {
      const Setting& setting = setting_named(key);
      setting.parse(value);
      use.defaults[setting.name] = value;
    } catch (const InputError& error) {
      throw InputError("{}: in defaults: {}", name, error.what());
    }
  }
  return use;
}

}  // namespace

StrategyRef load_lua_strategy(const fs::path& path) {
  // By content too: the same file named twice is one strategy.
  static std::map<std::pair<std::string, std::string>, StrategyRef> loaded;
  const std::string name = one_line(path.filename().string());
  const std::string source = read_file(path, kMaxSourceBytes);
  StrategyRef& strategy = loaded[{name, source}];
  if (strategy) return strategy;

  const Compiled compiled = std::make_shared<CompiledScript>(CompiledScript::of(source, name));
  Shop no_shop;
  no_shop.settings = resolve({}, {});
  SetupHost host(no_shop, kLoadingTime);
  Script script(*compiled, host, 0);
  if (!script.defines("purchase")) throw InputError("{} must define a global function purchase(request)", name);
  const auto check = [cancels = script.defines("cancel")](const Settings& settings) {
    if (settings.cancel_share > 0 && !cancels)
      throw InputError("cancel-share needs the script to define cancel(request)");
  };
  strategy = std::make_shared<StrategyInfo>(StrategyInfo{
      .name = name,
      .summary = "your own SQL, in Lua",
      .guarantee = "Whatever the script's own statements give; `stockbench explore` finds out.",
      .settings = settings_of(script, name),
      .create = [compiled](Instance& instance) { return std::make_unique<LuaStrategy>(compiled, instance); },
      .needs_redis = compiled->calls_redis,
      .needs_whole_schema = true,
      .stack_bytes = size_t{1} << 20,  // Lua allows 200 nested C calls
      .stockroom = [compiled](Shop& shop,
                              Servers& servers) { return std::make_unique<LuaStockroom>(compiled, shop, servers); },
      .check = check,
  });
  return strategy;
}

}  // namespace stockbench
