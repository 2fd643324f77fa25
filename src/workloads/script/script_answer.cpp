#include "workloads/script/script_answer.h"

namespace stockbench {
namespace {

// A DECIMAL column gives 5.0, and user_data gives "5".
std::optional<int64_t> whole_number_in(const LuaValue& value) {
  if (const auto* integer = std::get_if<int64_t>(&value.content)) return *integer;
  if (const auto* real = std::get_if<double>(&value.content)) return to_integer(fmt::to_string(*real));
  return value.text() != nullptr ? to_integer(*value.text()) : std::nullopt;
}

void take_details(const LuaValue& details, Script& script, Buyer& buyer) {
  if (details.is_nil()) return;
  if (details.table() == nullptr) {
    buyer.history().messages->remark.leave(
        R"(The number after "sold" was not used. For a quantity, write return "sold", { quantity = n }.)");
    return;
  }
  if (details.table()->empty()) return;
  const Request& request = buyer.request();
  const LuaValue* given = details.field("quantity");
  if (given == nullptr)
    refuse_answer(script, request, "a table with no quantity; write return \"sold\", { quantity = 2 }");
  const int64_t asked = buyer.settings().quantity;
  const int64_t units = whole_number_in(*given).value_or(0);
  if (units < 1 || units > asked) {
    refuse_answer(script, request,
                  fmt::format("a quantity that is not a whole number from 1 to {}, the quantity asked for", asked));
  }
  if (units == asked) return;
  if (buyer.run().needs.part_sales == PartSales::never) {
    refuse_answer(script, request, "a quantity in a form that the audit does not expect; write it as { quantity = n }");
  }
  buyer.history().part_quantities.set(request.id, static_cast<int32_t>(units));
}

}  // namespace

const char* function_for(const Request& request) { return request.is_purchase() ? "purchase" : "cancel"; }

std::optional<Outcome> outcome_named(const std::string& answer, const Request& request) {
  const std::string word = replaced(replaced(canonical_name(answer), " ", "_"), "-", "_");
  if (word == "conflict") return Outcome::failed_conflict;
  if (word == "lock_timeout") return Outcome::failed_lock_timeout;
  if (word == "failed") return Outcome::failed_other;
  if (word == "refused") return Outcome::refused;
  if (word == "sold_out" && request.is_purchase()) return Outcome::sold_out;
  const Outcome success = traits_of(request.kind).success;
  return word == name_of(success) ? std::optional(success) : std::nullopt;
}

void refuse_answer(Script& script, const Request& request, const std::string& what) {
  const char* function = function_for(request);
  throw InputError("{}: {}() returned {}", script.place_of(function), function, what);
}

Outcome take_answer(const Script::Answer& answer, Script& script, Buyer& buyer) {
  const Request& request = buyer.request();
  const std::optional<Outcome> outcome = outcome_named(answer.word, request);
  if (!outcome) {
    refuse_answer(script, request,
                  fmt::format(R"({}; it must return {}, "refused", "failed", "conflict" or "lock_timeout")",
                              answer.word.empty() ? "no answer" : "'" + shortened(one_line(answer.word), 40) + "'",
                              request.is_purchase() ? R"("sold", "sold_out")" : R"("cancelled")"));
  }
  if (outcome == Outcome::sold) take_details(answer.details, script, buyer);
  if (outcome == Outcome::failed_other) buyer.record().set(Flag::abandoned);
  return *outcome;
}

uint64_t seed_for_script(Buyer& buyer) {
  const Interceptor* search = buyer.instance().interceptor();
  const uint64_t salt = search != nullptr ? search->random_salt() : 0;
  return Random(static_cast<uint64_t>(buyer.settings().seed), buyer.steps().thread()).next() + salt;
}

// The parent ends the process at the timeout. The search, which has no process to end, dismisses its buyers.
void note_long_computation(Buyer& buyer, const std::string& file_and_line) {
  History& history = buyer.history();
  history.messages->remark.leave(file_and_line +
                                 "the script computed for a long time here, and may be in an endless loop.");
  if (history.control->dismissed.raised()) throw InputError("{}the script was still running", file_and_line);
}

}  // namespace stockbench
