#include "explore/explorer.h"

#include <algorithm>

#include "runner/serve.h"

namespace stockbench {
namespace {

constexpr size_t kMostSteps = 2000;

// Makes a lease outlast the schedule, so that only the search can end it. Answers whether there is one: a key that
// lives for more than an hour, such as "claimed today", is data that no request outlasts.
constexpr const char* kPinLease =
    "local ttl = redis.call('pttl', KEYS[1]) "
    "return ttl > 0 and ttl <= 3600000 and redis.call('pexpire', KEYS[1], 3600000) or 0";

Move::Place place_of(Step::Kind kind) {
  return kind == Step::Kind::sql     ? Move::Place::mysql
         : kind == Step::Kind::redis ? Move::Place::redis
                                     : Move::Place::instance;
}

}  // namespace

// One schedule, from the buyers' first steps to their answers.
class ScheduleRun {
 public:
  ScheduleRun(Explorer& explorer, const History& history, Time deadline)
      : explorer_(explorer),
        gates_(explorer.gates_),
        settings_(explorer.shop_.settings),
        history_(history),
        deadline_(deadline),
        notes_(static_cast<size_t>(settings_.threads)) {
    gates_.reset(notes_.size());
  }
  ScheduleRun(const ScheduleRun&) = delete;
  ScheduleRun& operator=(const ScheduleRun&) = delete;

  ~ScheduleRun() {
    if (!ended_) {
      gates_.abandon();
      history_.control().dismissed.raise();
      succeeds([&] { explorer_.servers_.mysql().kill_sessions(); });
    }
    for (std::thread& thread : threads_) thread.join();
  }

  void run(const Explorer::Choose& choose, ScheduleResult& played) {
    for (size_t buyer = 0; buyer < notes_.size() && given_up_.empty(); ++buyer) {
      threads_.emplace_back([this, buyer] { buy(buyer); });
      settle(std::nullopt);
    }
    while (run_private_steps() && !std::ranges::all_of(buyers_, is_done)) {
      const std::vector<Move> moves = possible_moves();
      ++played.moves;
      moves.empty() ? break_standstill() : make(moves[choose(moves)]);
    }
    ended_ = given_up_.empty();
    played.given_up = given_up_;
    played.events = std::move(events_);
  }

 private:
  using Held = Gates::Buyer;

  struct Note {
    RequestId next_answer = 0;
    bool blocked = false;
    Move::Place last_place = Move::Place::instance;
    bool saw_change = false;  // somebody has changed that place since; it ends a poll
  };

  static bool is_done(const Held& buyer) { return buyer.state == Held::State::done; }
  static bool is_polling(const Held& buyer) {
    return buyer.state == Held::State::at_gate && buyer.kind == Step::Kind::poll;
  }

  void buy(size_t thread) {
    const MysqlThread library_state;
    Instance& instance = *explorer_.instances_[thread % explorer_.instances_.size()];
    Buyer buyer(instance, thread);
    try {
      instance.strategy().equip(buyer);
      for (auto id = static_cast<int64_t>(thread) + 1; id <= settings_.requests; id += settings_.threads) {
        serve(buyer, explorer_.requests_, static_cast<RequestId>(id), history_.elapsed());
      }
    } catch (const std::exception& error) {
      history_.control().fail(error);
    }
    instance.strategy().unequip(buyer);
    gates_.leave(thread);
  }

  // A pool that cannot run dry is no more shared than a buyer's own variables.
  bool branches(const Held& buyer) const {
    if (buyer.kind == Step::Kind::pool)
      return settings_.pool < threads_of(settings_, 0) * (settings_.lock_pool == LockPool::shared ? 2 : 1);
    return buyer.shared && buyer.kind != Step::Kind::poll;
  }

  void settle(std::optional<size_t> mover) {
    const auto settled = gates_.settle(threads_.size(), deadline_);
    const Control& control = history_.control();
    if (control.fatal.present()) throw Error(control.fatal.status(), control.fatal.text());
    if (!settled || ++steps_made_ > kMostSteps) {
      const auto looping = std::ranges::find_if(events_.rbegin(), events_.rend(),
                                                [](const ScheduleEvent& event) { return !event.result.empty(); });
      given_up_ =
          !settled
              ? "The search reached its timeout."
              : fmt::format(
                    "A schedule went past {} steps, as when a lock is polled but never released. It ended with: {}.",
                    kMostSteps, looping == events_.rend() ? "sleep" : looping->text + " -> " + looping->result);
      if (control.remark.present()) given_up_ += " " + control.remark.text();
      return;
    }
    const std::vector<Held> before = std::exchange(buyers_, *settled);
    if (mover) note_steps(*mover, before[*mover]);
  }

  void note(size_t buyer, ScheduleEvent::Kind kind, const std::string& text, const std::string& result = "") {
    events_.push_back({static_cast<int>(buyer), kind, explorer_.shop_.without_prefixes(text), result});
  }

  // In an order that does not depend on timing: the mover, a deadlock's victim, then those who were let go.
  void note_steps(size_t mover, const Held& step) {
    std::vector<size_t> ended;
    for (size_t buyer = 0; buyer < buyers_.size(); ++buyer) {
      if (buyers_[buyer].ended) ended.push_back(buyer);
    }
    std::ranges::stable_sort(
        ended, {}, [&](size_t buyer) { return std::pair(buyers_[buyer].result != kDeadlockVictim, buyer != mover); });
    if (!notes_[mover].blocked && (ended.empty() || ended.front() != mover)) {
      note(mover, ScheduleEvent::Kind::blocked, step.text);
      notes_[mover].blocked = true;
    }
    for (const size_t buyer : ended) {
      const bool resumed = std::exchange(notes_[buyer].blocked, false);
      if (resumed || step.kind != Step::Kind::pool) {
        note(buyer, resumed ? ScheduleEvent::Kind::resumed : ScheduleEvent::Kind::step,
             buyers_[buyer].ended.value_or(""), buyers_[buyer].result);
      }
      note_answers(buyer);
    }
  }

  void note_answers(size_t buyer) {
    RequestId& id = notes_[buyer].next_answer;
    for (id = std::max(id, static_cast<RequestId>(buyer) + 1); id <= settings_.requests;
         id += static_cast<RequestId>(settings_.threads)) {
      if (history_.record(id).outcome == Outcome::pending) break;
      note(buyer, ScheduleEvent::Kind::answer, std::string(name_of(history_.record(id).outcome)));
    }
  }

  void step(size_t buyer) {
    const Held gate = buyers_[buyer];
    gates_.open(buyer);
    settle(buyer);
    if (place_of(gate.kind) != Move::Place::instance) notes_[buyer].last_place = place_of(gate.kind);
    if (gate.kind == Step::Kind::redis) track_leases(buyer, gate.args);
  }

  bool run_private_steps() {
    for (size_t buyer = 0; buyer < buyers_.size() && given_up_.empty();) {
      const Held& held = buyers_[buyer];
      if (held.state == Held::State::at_gate && !branches(held) && (!is_polling(held) || notes_[buyer].saw_change)) {
        step(std::exchange(buyer, 0));
      } else {
        ++buyer;
      }
    }
    return given_up_.empty();
  }

  // A lease is any key of ours with a short time to live, whoever set it. A watchdog would keep renewing it.
  void track_leases(size_t buyer, const std::vector<std::string>& words) {
    for (const std::string& key : words) {
      if (!key.starts_with(explorer_.shop_.name_prefix) || settings_.lease == kWatchdogLease) continue;
      if (explorer_.servers_.redis().admin().run({"EVAL", kPinLease, "1", key}).integer == 1) {
        leases_.emplace(key, buyer);
      } else {
        leases_.erase(key);
      }
    }
  }

  std::vector<Move> possible_moves() const {
    std::vector<Move> moves;
    for (size_t buyer = 0; buyer < buyers_.size(); ++buyer) {
      if (buyers_[buyer].state != Held::State::at_gate || is_polling(buyers_[buyer])) continue;
      moves.push_back({static_cast<int>(buyer), place_of(buyers_[buyer].kind)});
    }
    for (const auto& [key, holder] : leases_) {
      if (!expired_one_) moves.push_back({-1, Move::Place::redis, key});
    }
    return moves;
  }

  void make(const Move& move) {
    if (move.buyer < 0) {
      expire(move.key);
    } else {
      const auto buyer = static_cast<size_t>(move.buyer);
      notes_[buyer].saw_change = false;
      step(buyer);
      // A step that leads straight to a poll found the lock taken, and changed nothing.
      if (!run_private_steps() || is_polling(buyers_[buyer])) return;
    }
    for (size_t other = 0; other < notes_.size(); ++other) {
      if (static_cast<int>(other) != move.buyer && notes_[other].last_place == move.place)
        notes_[other].saw_change = true;
    }
  }

  void expire(const std::string& key) {
    const size_t holder = leases_.extract(key).mapped();
    explorer_.servers_.redis().admin().run({"DEL", key});
    expired_one_ = true;
    if (const RequestId id = notes_[holder].next_answer; id >= 1 && id <= settings_.requests)
      history_.record(id).set(Flag::lease_ran_out);
    note(holder, ScheduleEvent::Kind::expiry, "its lease on " + key + " runs out");
  }

  // Nobody can move, so in real life a wait would time out: a pool's first, as it is the shortest by default.
  void break_standstill() {
    const auto timeout = [](const Held& buyer) {
      const bool waits = buyer.awaits != nullptr && buyer.can_time_out;
      return waits && buyer.kind == Step::Kind::pool ? 0 : waits || is_polling(buyer) ? 1 : 2;
    };
    const auto first = std::ranges::min_element(buyers_, {}, timeout);
    const auto buyer = static_cast<size_t>(first - buyers_.begin());
    if (timeout(*first) == 2) {
      given_up_ = "Every buyer waited in the server, on locks among which it detects no deadlock.";
      return;
    }
    gates_.time_out(buyer);
    is_polling(*first) ? step(buyer) : settle(buyer);
  }

  Explorer& explorer_;
  Gates& gates_;
  const Settings& settings_;
  const History& history_;
  Time deadline_;
  std::vector<Note> notes_;
  std::vector<Held> buyers_;
  std::vector<std::thread> threads_;
  std::vector<ScheduleEvent> events_;
  std::map<std::string, size_t> leases_;  // key to holder
  size_t steps_made_ = 0;
  bool expired_one_ = false;
  bool ended_ = false;
  std::string given_up_;
};

Explorer::Explorer(const Settings& settings, const StrategyInfo& strategy, Servers& servers)
    : servers_(servers),
      shop_(make_shop(settings, nullptr, servers)),
      stockroom_(Stockroom::open(strategy, shop_, servers)),
      checkpoint_(servers),
      requests_(settings),
      lock_tables_(servers.mysql()),
      gates_(lock_tables_),
      opening_history_(settings, 0) {
  for (size_t number = 0; number < static_cast<size_t>(settings.instances); ++number) {
    instances_.push_back(std::make_unique<Instance>(shop_, strategy, opening_history_, number, &gates_));
  }
}

ScheduleResult Explorer::play(const Choose& choose, Time deadline, bool thorough) {
  checkpoint_.restore(thorough);
  const History history(shop_.settings, requests_.count());
  history.control().start = Clock::now();
  for (const auto& instance : instances_) instance->start_afresh(history);
  ScheduleResult played;
  ScheduleRun(*this, history, deadline).run(choose, played);
  if (!played.given_up.empty()) return played;
  HistoryView view = history.view(requests_.count(), false);
  view.interference = history.control().doubt.text();
  const Observed state = stockroom_->read_back(requests_.count());
  played.audit = audit(shop_.settings, view, state);
  if (played.audit.verdict != Verdict::correct && view.interference.empty()) {
    view.interference = servers_.interference();
    played.audit = audit(shop_.settings, view, state);
  }
  played.deadlocks = view.totals.all_deadlocks();
  return played;
}

}  // namespace stockbench
