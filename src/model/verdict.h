#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace stockbench {

// From best to worst.
enum class Verdict : uint8_t {
  correct,
  undersold,
  inconclusive,
  unsafe,  // nothing broke under load, but the search found a schedule that violates
  violated,
};
inline constexpr std::array<std::string_view, 5> kVerdictNames = {"correct", "undersold", "inconclusive", "unsafe",
                                                                  "violated"};

inline std::string_view name_of(Verdict verdict) { return kVerdictNames[static_cast<size_t>(verdict)]; }

inline std::string joined_names(const std::set<Verdict>& verdicts, std::string_view separator) {
  std::string names;
  for (const Verdict verdict : verdicts) names.append(names.empty() ? "" : separator).append(name_of(verdict));
  return names;
}

inline std::optional<Verdict> verdict_named(std::string_view name) {
  for (size_t index = 0; index < kVerdictNames.size(); ++index) {
    if (kVerdictNames[index] == name) return static_cast<Verdict>(index);
  }
  return std::nullopt;
}

}  // namespace stockbench
