#include <algorithm>

#include "base/text.h"
#include "results/capacity.h"
#include "results/summary.h"

namespace stockbench {
namespace {

bool control_did_not_break(const CellSummary& cell) {
  return cell.first().strategy.is_control && cell.verdict == Verdict::correct;
}

bool did_not_break_as_expected(const CellSummary& cell) {
  return !cell.first().strategy.is_control && cell.verdict == Verdict::correct && !cell.first().expect.empty();
}

bool cancelled_nothing(const CellSummary& cell) {
  const std::vector<double> cancelled = cell.repeats.values(Column::cancelled);
  return cell.setting(SettingId::cancel_share) > 0 && std::ranges::count(cancelled, 0) == std::ssize(cancelled);
}

bool overslept(const CellSummary& cell) {
  const auto is_too_long = [&](Column slept, SettingId asked) {
    constexpr double kUsualExcessMillis = 0.2;
    const double asked_ms = cell.setting(asked).value_or(0) / 1e6;
    return cell.number(slept) > 1.5 * asked_ms + kUsualExcessMillis;
  };
  return is_too_long(Column::rtt_slept_ms, SettingId::rtt) ||
         is_too_long(Column::redis_rtt_slept_ms, SettingId::redis_rtt) ||
         is_too_long(Column::commit_delay_slept_ms, SettingId::commit_delay);
}

}  // namespace

void add_cautions(Summary& summary) {
  const auto caution = [&](fmt::format_string<std::string> sentence, auto applies) {
    const CellList cells = where(summary.shown(), applies);
    if (!cells.empty()) summary.cautions.push_back(fmt::format(sentence, labels_of(cells)));
  };
  caution(
      "The control, which has no lock, did not break: {}. Such a load proves nothing about the other strategies' "
      "safety. Use more threads.",
      control_did_not_break);
  caution("Expected to break, but did not in this run: {}.", did_not_break_as_expected);
  caution("No order was cancelled by {}, so cancellations were not tested. Lower --threads, or raise --requests.",
          cancelled_nothing);
  caution("stockbench itself used most of the CPU time with {}, so it may have limited the speed. Give it more cores.",
          [&](const CellSummary& cell) {
            return !cell.is_from_capacity_search() && cell.client_cpu_share(summary.environment) >= kBusyClientShare;
          });
  caution(
      "The added delays were much longer than you asked with {}, probably because the machine is busy. So the true "
      "speed is higher.",
      overslept);
  if (summary.environment.is_debug_build()) {
    summary.cautions.emplace_back("This is a debug build, so its timings are too slow.");
  }
}

}  // namespace stockbench
