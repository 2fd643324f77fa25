#include "results/result_file.h"

#include "base/text.h"
#include "results/environment_json.h"
#include "results/pairs_json.h"

namespace stockbench {
namespace {

constexpr size_t kMaxResultBytes = size_t{512} << 20;
constexpr int kMaxResultDepth = 32;

// The parser's callback. It turns each run into a Run as soon as it is parsed, and drops its JSON. So the memory is
// that of the typed runs, and not that of a tree of the whole file.
class RunCollector {
 public:
  RunCollector(const std::string& source, const ReadOptions& options) : source_(source), options_(options) {}

  // False drops what was parsed, or the value of a key.
  bool keeps(int depth, Json::parse_event_t event, const Json& parsed) {
    using Event = Json::parse_event_t;
    if (depth > kMaxResultDepth) throw InputError("{} is nested deeper than the limit of {}", source_, kMaxResultDepth);
    if (event == Event::key) return keeps_member(depth, parsed.get_ref<const std::string&>());
    const bool is_whole_value = event == Event::object_end || event == Event::array_end || event == Event::value;
    if (!in_runs_ || depth != kDepthOfRun || !is_whole_value) return true;
    add_run(parsed);
    return false;
  }

  // Throws InputError for the first run that could not be read.
  std::vector<Run> take_runs() {
    if (first_problem_) throw InputError("{}", *first_problem_);
    return std::move(runs_);
  }

 private:
  static constexpr int kDepthOfRootMember = 1;
  static constexpr int kDepthOfRun = 2;
  static constexpr int kDepthOfRunMember = 3;

  bool keeps_member(int depth, const std::string& key) {
    if (depth == kDepthOfRootMember) {
      in_runs_ = key == "runs";
      return key != "summary";  // it is worked out again from the runs
    }
    const bool is_evidence = in_runs_ && depth == kDepthOfRunMember && key == kEvidenceKey;
    return options_.with_evidence || !is_evidence;
  }

  // A problem waits until the end, because a newer schema version would be the better message.
  void add_run(const Json& stored) {
    if (first_problem_) return;
    try {
      runs_.push_back(read_run(stored, options_.traits_of_workload));
    } catch (const InputError& error) {
      first_problem_ = fmt::format("{}: run {} {}", source_, runs_.size() + 1, error.what());
    }
  }

  const std::string& source_;
  const ReadOptions& options_;
  bool in_runs_ = false;
  std::vector<Run> runs_;
  std::optional<std::string> first_problem_;
};

void check_root(const Json& root, const std::string& source) {
  const Json& version = field(root, "schema_version");
  const bool is_versioned = version.is_number_integer() && version >= 1;
  if (is_versioned && version > kSchemaVersion) {
    throw InputError("{} has schema version {}, newer than the {} that this stockbench reads; upgrade stockbench",
                     source, text_of(version), kSchemaVersion);
  }
  if (!is_versioned || !field(root, "runs").is_array() || !field(root, "environment").is_object()) {
    throw InputError("{} is JSON, but not a stockbench result: it needs schema_version, environment and runs", source);
  }
}

template <class Row>
std::string one_per_line(const std::vector<Row>& rows, Json (*as_json)(const Row&)) {
  std::string text = "[";
  for (const Row& row : rows) text.append(text.size() > 1 ? ",\n    " : "\n    ").append(dumped(as_json(row)));
  return text + "\n  ]";
}

}  // namespace

std::string result_json(const Result& result, const Summary& summary, const Json& extra) {
  Json head = {{"schema_version", kSchemaVersion}, {"environment", environment_json(result.environment)}};
  head.update(extra);
  std::string open_head = dumped(head, 2);
  open_head.resize(open_head.rfind('\n'));  // without its closing brace
  const std::string against = result.against ? ",\n  \"against\": " + dumped(against_json(*result.against)) : "";
  return fmt::format("{},\n  \"runs\": {},\n  \"summary\": {}{}\n}}\n", open_head, one_per_line(result.runs, run_json),
                     one_per_line(summary.cells, cell_json), against);
}

Result parse_result(const std::string& text, const std::string& source, const ReadOptions& options) {
  RunCollector collector(source, options);
  const auto callback = [&](int depth, Json::parse_event_t event, Json& parsed) {
    return collector.keeps(depth, event, parsed);
  };
  Json root;
  try {
    root = Json::parse(text, callback);
  } catch (const Json::exception& error) {
    // The library has one error id for every fault of syntax.
    const bool is_bad_utf8 = std::string_view(error.what()).contains("ill-formed UTF-8");
    if (is_bad_utf8) throw InputError("{} is not saved as UTF-8", source);
    throw InputError("{} is not complete JSON: it is truncated, or another kind of file", source);
  }
  check_root(root, source);
  Result result{read_environment(field(root, "environment")), collector.take_runs()};
  if (result.runs.empty()) throw InputError("{} holds no runs", source);
  try {
    if (const Json& against = field(root, "against"); !against.is_null())
      result.against = read_against(against, result.runs.size(), options.traits_of_workload);
  } catch (const InputError& error) {
    throw InputError("{}: `against` {}", source, error.what());
  }
  return result;
}

Result load_result(const fs::path& path, const ReadOptions& options) {
  std::error_code ignored;
  const fs::path file = fs::is_directory(path, ignored) ? path / "result.json" : path;
  return parse_result(read_file(file, kMaxResultBytes), file.string(), options);
}

}  // namespace stockbench
