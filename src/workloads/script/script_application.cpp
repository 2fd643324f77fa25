#include "workloads/script/script_application.h"

#include <unordered_map>

#include "store/sql_text.h"
#include "workload/buyer.h"
#include "workloads/script/redis_guard.h"

namespace stockbench {
namespace {

// Each statement is checked and classified once for an instance, since most are sent while a row is locked.
class KnownStatements {
 public:
  struct Traits {
    bool writes;
    bool locks;
    bool uses_named_locks;
  };

  explicit KnownStatements(const SqlGuard& guard) : guard_(guard) {}

  // Throws InputError for a statement that a buyer may not send.
  Traits look_up(const std::string& written) {
    constexpr size_t kMostKept = 256;
    const std::lock_guard lock(mutex_);
    if (const auto found = known_.find(written); found != known_.end()) return found->second;
    const SqlStatement statement(written);
    guard_.check_for_buyer(statement);
    const Traits traits{.writes = statement.writes_rows() || statement.calls_procedure(),
                        .locks = statement.lock_mode() != SqlStatement::LockMode::none || statement.uses_named_locks(),
                        .uses_named_locks = statement.uses_named_locks()};
    if (known_.size() < kMostKept) known_.emplace(written, traits);
    return traits;
  }

 private:
  const SqlGuard& guard_;
  std::mutex mutex_;
  std::unordered_map<std::string, Traits> known_;
};

// The script's function for a kind of request, and the words that it may answer.
struct EntryPoint {
  const char* function;
  const char* answers;  // for a message

  static EntryPoint of(RequestKind kind) {
    if (kind == RequestKind::cancellation) return {"cancel", R"("cancelled")"};
    return {"purchase", R"("sold", "sold_out", "refused")"};
  }
};

std::optional<Outcome> outcome_named(const std::string& answer, const Request& request) {
  const std::string word = replaced(replaced(canonical_name(answer), " ", "_"), "-", "_");
  if (word == "conflict") return Outcome::failed_conflict;
  if (word == "lock_timeout") return Outcome::failed_lock_timeout;
  if (word == "sold_out" && request.is_purchase()) return Outcome::sold_out;
  if (word == "refused" && request.is_purchase()) return Outcome::refused;
  const Outcome success = traits_of(request.kind).success;
  return word == name_of(success) ? std::optional(success) : std::nullopt;
}

uint64_t seed_of(Buyer& buyer) {
  const Interceptor* search = buyer.instance().interceptor();
  const uint64_t salt = search != nullptr ? search->random_salt() : 0;
  return Random(static_cast<uint64_t>(buyer.settings().seed), buyer.steps().thread()).next() + salt;
}

class ScriptClient : public Client, private ScriptHost {
 public:
  ScriptClient(const CompiledScript& compiled, Buyer& buyer, KnownStatements& statements, RedisGuard& redis_guard)
      : buyer_(buyer),
        statements_(statements),
        redis_guard_(redis_guard),
        script_(compiled, *this, seed_of(buyer), is_searched() ? Script::Tracking::on : Script::Tracking::off) {}

  Outcome attempt() override {
    Outcome outcome{};
    try {
      outcome = call_script();
    } catch (const std::exception&) {
      end_attempt();
      throw;
    }
    if (end_attempt() > 0) {
      throw InputError("{}: it returned {} while it held a named lock; call RELEASE_LOCK first",
                       script_.place_of("purchase"), name_of(outcome));
    }
    return outcome;
  }

 private:
  bool is_searched() const { return buyer_.instance().interceptor() != nullptr; }

  // Before each step that the script asks for.
  void note_program_point() {
    if (!is_searched()) return;
    buyer_.steps().set_program_point(script_.program_point());
    note_draw_as({.for_choice = true});
  }

  void note_draw_as(RandomDraws use) {
    if (is_searched() && script_.take_random_draw()) buyer_.instance().interceptor()->note_draws(use);
  }

  Outcome call_script() {
    const EntryPoint entry = EntryPoint::of(buyer_.request().kind);
    const std::string answer = script_.answer(entry.function, buyer_.request());
    const std::optional<Outcome> outcome = outcome_named(answer, buyer_.request());
    if (!outcome) {
      throw InputError("{}: {}() returned {}; it must return {}, \"conflict\" or \"lock_timeout\"",
                       script_.place_of(entry.function), entry.function,
                       answer.empty() ? "no answer" : "'" + shortened(one_line(answer), 40) + "'", entry.answers);
    }
    if (is_success(*outcome) && buyer_.sql().in_transaction()) {
      throw InputError("{}: {}() returned \"{}\" with its transaction still open; call commit() first",
                       script_.place_of(entry.function), entry.function, name_of(*outcome));
    }
    return *outcome;
  }

  // Leaves the connection clean for the next buyer. Returns how many named locks the script had left held.
  int64_t end_attempt() {
    buyer_.steps().set_program_point({});
    note_draw_as({.for_choice = true});
    buyer_.sql().rollback();
    const SqlSession::Lease connection = buyer_.sql().unpin_connection();
    if (!connection || connection->broken()) return 0;
    int64_t held = 0;
    const bool released = succeeds([&] {
      const ActiveStep step(buyer_.steps(), {.kind = Step::Kind::sql,
                                             .phase = Phase::lock,
                                             .text = "SELECT RELEASE_ALL_LOCKS()",
                                             .order = Step::Order::irrelevant,
                                             .connection = connection->id()});
      held = connection->release_named_locks();
    });
    if (!released) connection->discard();
    return held;
  }

  const RunContext& run() const override { return buyer_.run(); }

  SqlResult sql(const std::string& written, const std::vector<std::string>& literals) override {
    const KnownStatements::Traits traits = statements_.look_up(written);
    const std::string statement = bind_parameters(written, literals);
    note_program_point();
    SqlSession& session = buyer_.sql();
    if (traits.uses_named_locks) session.pin_connection();  // a named lock belongs to its connection
    if (traits.writes) return session.write(statement, ResultDetail::described);
    if (!traits.locks) return session.query(statement, ResultDetail::described);
    SqlResult result = session.query_locking(statement, ResultDetail::described);
    if (traits.uses_named_locks && !run().mysql.is_private) check_for_foreign_holder(statement, result);
    return result;
  }

  // A lock name that key() did not make is shared with everybody on the server.
  void check_for_foreign_holder(const std::string& statement, const SqlResult& answer) {
    const std::string_view name = SqlStatement(statement).named_lock();
    if (name.empty() || name.find(run().name_prefix) != std::string_view::npos) return;
    Messages& messages = *buyer_.history().messages;
    messages.remark.leave(fmt::format("Other clients of this server share the lock {}. Name it with key().", name));
    const bool timed_out = answer.rows() == 1 && answer.text() == "0";
    if (!timed_out) return;
    const SqlResult lacks_mark = buyer_.sql().query(
        fmt::format("SELECT IS_FREE_LOCK(CONCAT({0}, holder)) FROM (SELECT IS_USED_LOCK({1}) AS holder) AS found WHERE "
                    "holder IS NOT NULL",
                    sql_literal(session_mark_prefix(run().mysql.owner_mark)), name));
    if (lacks_mark.rows() == 1 && lacks_mark.number() == 1)
      messages.doubt.leave(fmt::format("Another client held the lock {}.", name));
  }

  RedisReply redis(const RedisCommand& command) override {
    const std::string text = fmt::to_string(fmt::join(command, " "));
    note_program_point();
    return buyer_.redis().run_as(text, redis_guard_.checked(command), Phase::redis);
  }

  void begin() override {
    if (buyer_.sql().in_transaction()) throw InputError("begin() was called inside a transaction");
    note_program_point();
    buyer_.sql().begin();
  }

  void commit() override {
    if (!buyer_.sql().in_transaction()) throw InputError("commit() was called with no transaction open");
    note_program_point();
    buyer_.sql().commit();
  }

  void rollback() override {
    note_program_point();
    buyer_.sql().rollback();
  }

  void sleep(Nanos time) override {
    note_draw_as({.for_sleep = true});
    note_program_point();
    buyer_.steps().sleep({Step::Kind::sleep, Phase::backoff, "sleep"}, time);
  }

  // The parent ends the process at the timeout. The search, which has no process to end, dismisses its buyers.
  void still_running(const std::string& file_and_line) override {
    History& history = buyer_.history();
    history.messages->remark.leave(file_and_line +
                                   "the script computed for a long time here, and may be in an endless loop.");
    if (history.control->dismissed.raised()) throw InputError("{}the script was still running", file_and_line);
  }

  Buyer& buyer_;
  KnownStatements& statements_;
  RedisGuard& redis_guard_;
  Script script_;
};

class ScriptApplication : public Application {
 public:
  ScriptApplication(const CompiledScript& compiled, const SqlGuard& guard, const RunContext& run)
      : compiled_(compiled), statements_(guard), redis_guard_(run.redis, run.name_prefix) {}

  std::unique_ptr<Client> make_client(Buyer& buyer) override {
    return std::make_unique<ScriptClient>(compiled_, buyer, statements_, redis_guard_);
  }

 private:
  const CompiledScript& compiled_;
  KnownStatements statements_;
  RedisGuard redis_guard_;
};

}  // namespace

std::unique_ptr<Application> make_script_application(const CompiledScript& compiled, const SqlGuard& guard,
                                                     const RunContext& run) {
  return std::make_unique<ScriptApplication>(compiled, guard, run);
}

}  // namespace stockbench
