#include "results/result_file.h"

#include <simdjson.h>

#include "results/columns.h"
#include "results/writers.h"
#include "session/catalog.h"

namespace stockbench {
namespace {

constexpr size_t kMaxResultBytes = size_t{512} << 20;
constexpr size_t kMaxResultDepth = 32;

// simdjson parses; a result of 10,000 runs would take nlohmann's own parser longer than the rest of `compare`.
Json adopted(simdjson::dom::element element, Evidence evidence) {
  using Type = simdjson::dom::element_type;
  switch (element.type()) {
    case Type::OBJECT: {
      const simdjson::dom::object members(element);
      Json object = Json::object();
      object.get_ref<Json::object_t&>().reserve(members.size());
      for (const auto [key, value] : members) {
        if (evidence == Evidence::keep || key != "evidence") append(object, key, adopted(value, evidence));
      }
      return object;
    }
    case Type::ARRAY: {
      Json array = Json::array();
      for (const simdjson::dom::element value : simdjson::dom::array(element))
        array.push_back(adopted(value, evidence));
      return array;
    }
    case Type::STRING:
      return std::string_view(element);
    case Type::INT64:
      return static_cast<int64_t>(element);
    case Type::UINT64:
    case Type::DOUBLE:
      return static_cast<double>(element);
    case Type::BOOL:
      return static_cast<bool>(element);
    default:
      return nullptr;
  }
}

void add_missing_settings(Json& run, const std::vector<std::string>& columns) {
  if (std::ranges::all_of(columns, [&](const std::string& column) { return run.contains(column); })) return;
  SettingUse use;
  use = traits_of_workload(text_in(run, "strategy")).settings;
  Values stored;
  for (const Setting& setting : settings_table()) {
    succeeds([&] { stored[setting.id] = setting.parse(setting_as_typed(setting, run.at(setting.column()))); });
  }
  const Settings defaults = resolve(stored, use);
  for (const Setting& setting : settings_table()) {
    if (run.contains(setting.column())) continue;
    append(run, setting.column(),
           use.includes(setting.id) ? setting_as_column(setting, setting.get(defaults)) : Json());
  }
}

std::string one_per_line(const std::vector<const Json*>& rows) {
  std::string text = "[";
  for (const Json* row : rows) text.append(text.size() > 1 ? ",\n    " : "\n    ").append(dumped(*row));
  return text + "\n  ]";
}

}  // namespace

std::string result_json(const Result& result, const Summary& summary, const Json& extra) {
  std::vector<const Json*> runs;
  std::vector<const Json*> cells;
  for (const Json& run : result.runs) runs.push_back(&run);
  for (const CellSummary& cell : summary.cells) cells.push_back(&cell.row);
  Json head = {{"schema_version", kSchemaVersion}, {"environment", result.environment}};
  head.update(extra);
  std::string text = dumped(head, 2);
  text.resize(text.size() - 2);  // reopens the object
  return text + ",\n  \"runs\": " + one_per_line(runs) + ",\n  \"summary\": " + one_per_line(cells) + "\n}\n";
}

void save_result(const Result& result, const fs::path& folder) {
  write_atomically(folder / "result.json", result_json(result, Summary(result)));
  write_atomically(folder / "runs.csv", runs_csv(result));
}

Result parse_result(const std::string& text, const std::string& source, Evidence evidence) {
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  simdjson::error_code error = parser.allocate(text.size(), kMaxResultDepth);
  if (error == simdjson::SUCCESS) error = parser.parse(text).get(root);
  if (error == simdjson::DEPTH_ERROR)
    throw InputError("{} is nested deeper than the limit of {}", source, kMaxResultDepth);
  if (error == simdjson::UTF8_ERROR) throw InputError("{} is not saved as UTF-8", source);
  if (error != simdjson::SUCCESS)
    throw InputError("{} is not whole JSON: it is truncated, or another kind of file", source);

  int64_t version = 0;
  simdjson::dom::array runs;
  simdjson::dom::element environment;
  const bool versioned = root["schema_version"].get(version) == simdjson::SUCCESS && version >= 1;
  if (version > kSchemaVersion) {
    throw InputError("{} has schema version {}, newer than the {} that this stockbench reads; upgrade stockbench",
                     source, version, kSchemaVersion);
  }
  if (!versioned || root["runs"].get(runs) != simdjson::SUCCESS ||
      root["environment"].get(environment) != simdjson::SUCCESS || !environment.is_object()) {
    throw InputError("{} is JSON, but not a stockbench result: it needs schema_version, environment and runs", source);
  }

  std::vector<std::string> columns;
  for (const Setting& setting : settings_table()) columns.push_back(setting.column());
  Result result{adopted(environment, Evidence::keep), {}};
  for (const simdjson::dom::element stored : runs) {
    Json& run = result.runs.emplace_back(adopted(stored, evidence));
    if (!field(run, "strategy").is_string() || !field(run, "case").is_string() ||
        !verdict_named(text_in(run, "verdict"))) {
      throw InputError("{}: run {} lacks a case, a strategy or a valid verdict", source, result.runs.size());
    }
    add_missing_settings(run, columns);
  }
  if (result.runs.empty()) throw InputError("{} holds no runs", source);
  return result;
}

Result load_result(const fs::path& path, Evidence evidence) {
  std::error_code ignored;
  const fs::path file = fs::is_directory(path, ignored) ? path / "result.json" : path;
  return parse_result(read_file(file, kMaxResultBytes), file.string(), evidence);
}

}  // namespace stockbench
