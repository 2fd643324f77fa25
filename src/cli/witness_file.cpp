#include "cli/witness_file.h"

#include "output/witness.h"
#include "session/case_choice.h"

namespace stockbench {

WitnessFile WitnessFile::load(const fs::path& path) {
  constexpr size_t kMostBytes = 16 << 20;
  constexpr int kDeepest = 8;
  std::error_code ignored;
  const fs::path file = fs::is_directory(path, ignored) ? path / "witness.json" : path;
  const std::string text = read_file(file, kMostBytes);
  return in_context(one_line(file.string()), [&] {
    const auto limit_depth = [](int depth, Json::parse_event_t, const Json&) {
      if (depth > kDeepest) throw InputError("it is not a witness that explore has saved");
      return true;
    };
    const Json stored = Json::parse(text, limit_depth, false);
    if (stored.is_discarded())
      throw InputError("it is not complete JSON in UTF-8: it is truncated, or another kind of file");
    return WitnessFile{text_in(stored, "case"), SavedSchedule::from_json(stored)};
  });
}

void save_witness(const ExploredCase& explored, const fs::path& file) {
  Json stored = explored.exploration.saved_schedule;
  stored["case"] = explored.label;
  stored["shown"] = witness_lines(explored.exploration.witness.value().witness(), kTerminalWidth);
  write_atomically(file, dumped(stored, 2) + "\n");
}

}  // namespace stockbench
