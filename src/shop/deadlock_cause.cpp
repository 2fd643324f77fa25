#include "shop/deadlock_cause.h"

#include <algorithm>

#include "base/text.h"
#include "store/sql_text.h"

namespace stockbench {
namespace {

bool references(const Shop& shop, const std::string& child, const std::string& parent) {
  return std::ranges::any_of(shop.foreign_keys,
                             [&](const auto& key) { return key.first == child && key.second == parent; });
}

}  // namespace

Footprint Footprint::of(std::string_view statement) {
  std::vector<std::string> words;
  for (const SqlToken& token : sql_tokens(statement)) {
    words.push_back(lowered(token.text.starts_with('`') ? token.text.substr(1, token.text.size() - 2) : token.text));
  }
  const auto word = [&](size_t at) { return at < words.size() ? words[at] : ""; };
  const auto place = [&](std::string_view wanted, size_t from = 0) {
    while (from < words.size() && words[from] != wanted) ++from;
    return from;
  };

  Footprint footprint;
  footprint.verb = word(0);
  for (size_t at = 1; footprint.verb == "with" && at < words.size(); ++at) {
    if (words[at - 1] == ")" && (words[at] == "update" || words[at] == "delete")) footprint.verb = words[at];
  }

  footprint.table = word(1 + (footprint.verb == "update" ? 0 : place(footprint.inserts() ? "into" : "from")));
  if (const size_t equals = place("=", place("where")); equals < words.size()) {
    footprint.row = words[equals - 1] + "=" + word(equals + 1);
  }
  const std::string clause = word(place("for") + 1);
  if (footprint.writes() || clause == "update") {
    footprint.mode = Mode::exclusive;
  } else if (clause == "share" || word(place("lock") + 2) == "share") {
    footprint.mode = Mode::shared;
  }
  footprint.named_lock = place("get_lock") < words.size() || place("release_all_locks") < words.size();
  return footprint;
}

DeadlockCause deadlock_cause(std::span<const std::string> finished, std::string_view waiting, const Shop& shop) {
  const auto footprint_of = [&](std::string_view statement) {
    Footprint footprint = Footprint::of(statement);
    const bool locks_reads = shop.settings.isolation == Isolation::serializable;
    if (locks_reads && footprint.mode == Footprint::Mode::none) footprint.mode = Footprint::Mode::shared;
    return footprint;
  };
  const Footprint wanted = footprint_of(waiting);
  if (wanted.named_lock) return DeadlockCause::lock_order;  // only another named lock can close that cycle
  if (wanted.inserts()) return DeadlockCause::other;

  bool shares_row = false;
  bool shares_through_key = false;
  bool holds_another_row = false;
  bool holds_later_row = false;
  bool holds_exclusively = false;
  for (const std::string& statement : finished) {
    const Footprint held = footprint_of(statement);
    if (held.inserts()) {
      shares_through_key |= references(shop, held.table, wanted.table);
    } else if (held.table == wanted.table && held.mode != Footprint::Mode::none) {
      shares_row |= held.row == wanted.row && held.mode == Footprint::Mode::shared;
      holds_another_row |= held.row != wanted.row;
      holds_later_row |= std::pair(held.row.size(), held.row) > std::pair(wanted.row.size(), wanted.row);
      holds_exclusively |= held.mode == Footprint::Mode::exclusive;
    }
  }
  if (shares_row && wanted.mode == Footprint::Mode::exclusive) return DeadlockCause::shared_upgrade;
  // Shared locks do not wait for each other, so this one stood behind another buyer's upgrade.
  const bool only_shares = holds_another_row && !holds_exclusively && wanted.mode == Footprint::Mode::shared;
  if (only_shares) return DeadlockCause::shared_upgrade;
  if (holds_later_row) return DeadlockCause::lock_order;
  if (shares_through_key) return DeadlockCause::foreign_key;
  // The victim locked its rows in rising order. Its rival can have done otherwise only if items are not sorted.
  const bool all_are_sorted = shop.settings.items > 1 && shop.settings.item_order == ItemOrder::sorted;
  return holds_another_row && !all_are_sorted ? DeadlockCause::lock_order : DeadlockCause::other;
}

}  // namespace stockbench
