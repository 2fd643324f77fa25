#include "output/run_description.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/text.h"

namespace stockbench {
namespace {

constexpr std::string_view kDescriptionItem = "description";

bool is_at_default(const Setting& setting, const RunSettings& settings) {
  if (setting.traits.same_as) return settings[setting.id] == settings[*setting.traits.same_as];
  return typed_value(settings, setting.id) == setting.default_text;
}

std::string shown_value(const Setting& setting, double value) {
  const bool is_count = setting.type.kind == ValueType::Kind::count && setting.type.word_for(value) == nullptr;
  return is_count ? with_commas(std::llround(value)) : setting.type.text(value);
}

// The cases that have each text, in the order in which the texts first come.
class CasesByText {
 public:
  void add(const std::string& text, const std::string& case_name) {
    const auto [entry, is_new] = indexes_.emplace(text, entries_.size());
    if (is_new) entries_.emplace_back(text, std::vector<std::string>());
    std::vector<std::string>& cases = entries_[entry->second].second;
    if (cases.empty() || cases.back() != case_name) cases.push_back(case_name);
  }

  const auto& entries() const { return entries_; }

  // "on for a; off for b and c". A value that most cases have is not followed by their names.
  std::string as_difference() const {
    constexpr size_t kFewCases = 3;
    const auto* usual = &*std::ranges::max_element(entries_, {}, [](const auto& entry) { return entry.second.size(); });
    if (usual->second.size() <= kFewCases || entries_.size() == 1) usual = nullptr;
    std::vector<std::string> parts;
    for (const auto& entry : entries_) {
      if (&entry != usual) parts.push_back(fmt::format("{} for {}", entry.first, listed(entry.second)));
    }
    if (usual != nullptr) parts.push_back("otherwise " + usual->first);
    return fmt::to_string(fmt::join(parts, "; "));
  }

 private:
  std::vector<std::pair<std::string, std::vector<std::string>>> entries_;
  std::map<std::string, size_t> indexes_;
};

// Empty if the cases agree, as far as they use the setting. A case that sweeps it has it in its labels.
std::string difference_in(const Setting& setting, const std::vector<CellList>& cases) {
  CasesByText values;
  size_t cases_with_value = 0;
  bool all_at_default = true;
  for (const CellList& cells : cases) {
    const auto value_of = [&](const CellSummary* cell) { return cell->repeats.key.settings[setting.id]; };
    const std::optional<double> value = value_of(cells.front());
    const bool varies = std::ranges::any_of(cells, [&](const CellSummary* cell) { return value_of(cell) != value; });
    if (varies && cells.front()->is_from_capacity_search()) return "";
    if (varies || !value) continue;
    values.add(shown_value(setting, *value), cells.front()->first().case_name);
    ++cases_with_value;
    all_at_default &= is_at_default(setting, cells.front()->first().settings);
  }
  const bool all_agree = cases_with_value == cases.size() && values.entries().size() == 1;
  return all_at_default || all_agree ? "" : fmt::format("{}: {}", setting.name(), values.as_difference());
}

std::vector<CellList> all_cases(const Summary& summary) {
  return by_case(summary.cells | std::views::transform([](const CellSummary& cell) { return &cell; }) |
                 std::ranges::to<std::vector>());
}

// "1.06 ms", or "1.06 to 5.12 ms". Empty if no cell has a value.
std::string range_of_millis(const Summary& summary, Column column) {
  std::vector<double> values;
  for (const CellSummary* cell : summary.shown()) values.append_range(cell->repeats.values(column));
  if (values.empty()) return "";
  const auto [least, most] = std::ranges::minmax(values);
  return rounded(least) + (rounded(least) == rounded(most) ? "" : " to " + rounded(most)) + " ms";
}

}  // namespace

std::string servers_text(const Environment& environment) {
  std::string text =
      fmt::format("{} ({}, {})", environment.server_and_version(), environment.server_is_private ? "private" : "yours",
                  environment.has_durable_commits() ? "durable commits" : "commits not durable");
  if (environment.redis_version) {
    text += fmt::format(", {} {}", environment.redis_server.value_or("Redis"), *environment.redis_version);
  }
  text += ", " + counted(environment.cores, "core");
  if (environment.cpu_limit) text += fmt::format(" (CPU limit {})", *environment.cpu_limit);
  return text;
}

std::string load_text(const Summary& summary) {
  const CellSummary& first = summary.cells.front();
  const bool searches_rate = std::ranges::any_of(summary.cells, &CellSummary::is_from_capacity_search);
  std::vector<std::string> parts;
  for (const Setting& setting : settings_table()) {
    const std::optional<double> value = summary.common_setting(setting.id);
    if (setting.id == SettingId::timeout && searches_rate) continue;  // the search chooses it
    if (setting.id == SettingId::rate && searches_rate) {
      parts.emplace_back("rate auto");
    } else if (value && (setting.traits.always_shown || !is_at_default(setting, first.first().settings))) {
      parts.push_back(setting.name() + " " + shown_value(setting, *value) +
                      (setting.id == SettingId::rate ? "/s" : ""));
    }
  }
  const std::string& params = first.first().strategy.params;
  const auto has_same_params = [&](const CellSummary& cell) { return cell.first().strategy.params == params; };
  if (!params.empty() && std::ranges::all_of(summary.cells, has_same_params)) parts.push_back("params " + params);
  if (const size_t repeats = first.repeats.runs.size(); repeats > 1 && !searches_rate) {
    parts.push_back(fmt::format("medians of {} repeats", repeats));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string scenario_description(const Summary& summary) {
  const std::vector<TestedItem>& items = summary.cells.front().first().evidence.tested;
  const auto description = std::ranges::find(items, kDescriptionItem, &TestedItem::name);
  return description == items.end() ? "" : description->text;
}

std::vector<std::string> case_differences(const Summary& summary) {
  const std::vector<CellList> cases = all_cases(summary);
  if (cases.size() < 2) return {};
  CasesByText strategies;
  CasesByText params;
  bool names_say_strategy = true;
  for (const CellList& cells : cases) {
    const Run& run = cells.front()->first();
    strategies.add(run.strategy.name, run.case_name);
    params.add(run.strategy.params.empty() ? "none" : run.strategy.params, run.case_name);
    names_say_strategy &= run.case_name.starts_with(run.strategy.name);
  }
  std::vector<std::string> lines;
  if (!names_say_strategy) lines.push_back("strategy: " + strategies.as_difference());
  if (params.entries().size() > 1) lines.push_back("params: " + params.as_difference());
  for (const Setting& setting : settings_table()) lines.push_back(difference_in(setting, cases));
  std::erase(lines, "");
  return lines;
}

std::vector<std::string> tested_items(const Summary& summary) {
  const std::vector<CellList> cases = all_cases(summary);
  CasesByText items;
  for (const CellList& cells : cases) {
    const Run& run = cells.front()->first();
    for (const TestedItem& item : run.evidence.tested) {
      if (item.name != kDescriptionItem) items.add(item.name + ": " + item.text, run.case_name);
    }
  }
  std::vector<std::string> lines;
  for (const auto& [text, names] : items.entries()) {
    const bool needs_names = names.size() < cases.size() && text != "script: " + names.front();
    lines.push_back(needs_names ? fmt::format("{} (for {})", text, listed(names)) : text);
  }
  return lines;
}

std::vector<std::string> delay_sentences(const Summary& summary) {
  std::vector<std::string> delays;
  for (const auto& [column, what] :
       {std::pair(Column::rtt_slept_ms, "round trip"), std::pair(Column::redis_rtt_slept_ms, "round trip to Redis"),
        std::pair(Column::commit_delay_slept_ms, "commit")}) {
    const std::string range = range_of_millis(summary, column);
    if (!range.empty()) delays.push_back(fmt::format("{} per {}", range, what));
  }
  std::vector<std::string> sentences;
  if (!delays.empty()) sentences.push_back(fmt::format("The added delays really were {}.", fmt::join(delays, ", ")));
  if (const std::optional<std::string>& proxy = summary.environment.proxy)
    sentences.push_back(fmt::format("The service reached {} through stockbench's proxy.", *proxy));
  return sentences;
}

}  // namespace stockbench
