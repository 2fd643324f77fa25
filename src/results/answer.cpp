#include "results/answer.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "results/harm.h"
#include "scenario/service.h"

namespace stockbench {
namespace {

// Of one kind. The table and result.json have the rest.
constexpr size_t kMostHeadlines = 6;
constexpr size_t kMostCapacities = 30;

// By itself, the control's name would read as "no strategy".
std::string name_in_a_sentence(const CellSummary& cell) {
  const RunStrategy& strategy = cell.first().strategy;
  const bool is_bare_control = strategy.is_control && cell.first().case_name == strategy.name;
  return is_bare_control ? "the strategy " + cell.label() : name_of_case(cell.label());
}

// "violated (851 lost updates, 500 oversold units)"
std::string verdict_with_harm(const CellSummary& cell) {
  std::vector<std::string> harms;
  for (const HarmColumn& harm : kHarmColumns) {
    if (suffered(cell, harm.column))
      harms.push_back(counted(std::llround(cell.number(harm.column).value()), harm.noun));
  }
  if (cell.verdict == Verdict::unsafe) harms = {"one order of two buyers' steps leaves wrong data"};
  return fmt::format("{}{}", name_of(cell.verdict), harms.empty() ? "" : " (" + listed(harms) + ")");
}

std::string what_broke(const CellSummary& cell) {
  if (cell.verdict == Verdict::inconclusive)
    return fmt::format("{} is undersold in some of its runs", name_in_a_sentence(cell));
  return fmt::format("{} is {}", name_in_a_sentence(cell), verdict_with_harm(cell));
}

std::string failure_of(const CellSummary& cell) {
  if (cell.has_unexpected_verdict) return "Failed: " + what_broke(cell) + ".";
  if (cell.broken_limits.empty())
    return fmt::format("Failed: {} sustained no rate.", cell.repeats.label_without(SettingId::rate));
  return fmt::format("Failed: {} did not keep a limit: {}.", name_in_a_sentence(cell),
                     cell.broken_limits.front().text());
}

std::string doubt_of(const CellSummary& cell) {
  std::string reason = cell.doubts.front();
  for (const Run* run : cell.repeats.runs) {
    if (const Evidence::Finding* doubt = run->evidence.first_doubt()) reason = shortened(doubt->text, 200);
  }
  return fmt::format("Cannot judge {}. {}", name_in_a_sentence(cell), reason);
}

class AnswerWriter {
 public:
  void add_summary(const Summary& summary) {
    cells_ = summary.shown();
    add_for_each_case(Headline::Kind::failure, ExitStatus::finding, failure_of);
    add_for_each_case(Headline::Kind::doubt, ExitStatus::cannot_judge, doubt_of);
    if (summary.environment.ended_early)
      headlines_.push_back({Headline::Kind::doubt,
                            "Cannot judge: the command ended early. This shows only the runs that had finished."});
    add_expected_breaks();
    add_warning("Too slow: {} did not sustain the rate. A backlog built up, and the latency includes it.",
                [](const CellSummary& cell) { return cell.fell_behind() && !cell.is_one_of_several_rates; });
    add_warning("Not ranked: {} kept the data correct, but failed more than 1% of requests.",
                [](const CellSummary& cell) { return cell.verdict == Verdict::correct && cell.failed_too_many(); });
    add_all(Headline::Kind::advice, summary.winners);
    add_all(Headline::Kind::advice, summary.capacities, kMostCapacities);
  }

  void add_comparison(const Comparison& comparison) {
    const ExitStatus status = comparison.status();
    if (status == ExitStatus::ok) {
      headlines_.push_back({Headline::Kind::success, comparison.conclusion()});
      return;
    }
    const CellChange& cell = *std::ranges::find(comparison.cells, status, &CellChange::status);
    const auto change = std::ranges::find(cell.changes, status, &Change::status);
    const std::string figure =
        change == cell.changes.end()
            ? ""
            : fmt::format(": {} changed by {}", info_of(change->metric).label, change->change_text(change->estimate));
    const std::string others = comparison.cells.size() > 1 ? " " + comparison.conclusion() : "";
    const std::string name = name_of_case(cell.label);
    if (status == ExitStatus::finding) {
      headlines_.push_back({Headline::Kind::failure, fmt::format("Failed: {} is worse than {}{}.{}", name,
                                                                 comparison.base_name, figure, others)});
    } else {
      headlines_.push_back({Headline::Kind::doubt, fmt::format("Cannot judge whether {} is worse than {}{}.{}", name,
                                                               comparison.base_name, figure, others)});
    }
  }

  void add_correct_cells() {
    const CellList passed = where(cells_, [](const CellSummary& cell) {
      return cell.may_win() && !cell.fell_behind() && !cell.is_from_capacity_search() &&
             !cell.first().strategy.is_control;
    });
    if (passed.empty()) return;
    const bool has_limits = std::ranges::all_of(passed, &CellSummary::has_limits);
    headlines_.push_back(
        {Headline::Kind::success,
         fmt::format("No error was found{}: {}.", has_limits ? ", and the limits were kept" : "", labels_of(passed))});
  }

  std::vector<Headline> finish() {
    std::ranges::stable_sort(headlines_, {}, &Headline::kind);
    const bool all_is_well = headlines_.empty() || headlines_.front().kind >= Headline::Kind::advice;
    for (Headline& headline : headlines_) {
      if (!all_is_well) headline.kind = std::min(headline.kind, Headline::Kind::advice);
    }
    return std::move(headlines_);
  }

 private:
  void add_all(Headline::Kind kind, std::vector<std::string> sentences, size_t most = kMostHeadlines) {
    if (sentences.size() > most + 1) {
      const size_t more = sentences.size() - most;
      sentences.resize(most);
      sentences.push_back(fmt::format("There are {} more like these, which result.json has.", more));
    }
    for (std::string& sentence : sentences) headlines_.push_back({kind, std::move(sentence)});
  }

  // The worst case comes first.
  void add_for_each_case(Headline::Kind kind, ExitStatus status, std::string (*sentence_on)(const CellSummary&)) {
    std::vector<CellList> cases =
        by_case(where(cells_, [&](const CellSummary& cell) { return cell.status() == status; }));
    std::ranges::stable_sort(cases, std::greater(), [](const CellList& cells) { return worst_of(cells).badness(); });
    std::vector<std::string> sentences;
    for (const CellList& cells : cases) {
      const std::string others =
          cells.size() > 1 ? fmt::format(" This case has {} such cells, and this one is the worst.", cells.size()) : "";
      sentences.push_back(sentence_on(worst_of(cells)) + others);
    }
    add_all(kind, std::move(sentences));
  }

  void add_expected_breaks() {
    const CellList broken = where(cells_, [](const CellSummary& cell) {
      return cell.verdict != Verdict::correct && cell.first().expects(cell.verdict) && !cell.has_unexpected_verdict;
    });
    std::vector<std::string> sentences;
    for (const CellList& cells : by_case(broken))
      sentences.push_back("Broken, as the scenario expects: " + what_broke(worst_of(cells)) + ".");
    add_all(Headline::Kind::warning, std::move(sentences));
  }

  void add_warning(fmt::format_string<std::string> sentence, const std::function<bool(const CellSummary&)>& applies) {
    const CellList cells = where(cells_, applies);
    if (!cells.empty()) headlines_.push_back({Headline::Kind::warning, fmt::format(sentence, labels_of(cells))});
  }

  CellList cells_;
  std::vector<Headline> headlines_;
};

}  // namespace

std::string name_of_case(const std::string& label, InSentence position) {
  if (label != kServiceWorkloadName) return label;
  return position == InSentence::first_word ? "The service" : "the service";
}

bool suffered(const CellSummary& cell, Column harm) {
  const bool is_explanation = harm == Column::stale_writes && cell.number(Column::lost_updates) > 0;
  return cell.number(harm) > 0 && !is_explanation;
}

std::vector<Headline> answer_of(const Summary* summary, const Comparison* comparison) {
  AnswerWriter writer;
  if (summary != nullptr) writer.add_summary(*summary);
  if (comparison != nullptr) writer.add_comparison(*comparison);
  if (comparison == nullptr || comparison->status() == ExitStatus::ok) writer.add_correct_cells();
  return writer.finish();
}

}  // namespace stockbench
