#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/enum_array.h"

namespace stockbench {

enum class Column : uint8_t {
#define COLUMN(name, ...) name,
#include "results/columns.def"
#undef COLUMN
};

// One entry of columns.def.
struct ColumnInfo {
  enum class Unit { count, share, timing };
  // How the summary stands for a cell's repeats.
  enum class Aggregate { median, median_with_interval, worst };

  Column id;
  std::string_view name;
  Unit unit;
  Aggregate aggregate;
};

// In the order of Column.
inline constexpr std::array kColumns = {
#define COLUMN(name, unit, aggregate, ...) \
  ColumnInfo{Column::name, #name, ColumnInfo::Unit::unit, ColumnInfo::Aggregate::aggregate},
#include "results/columns.def"
#undef COLUMN
};

template <class Value>
using PerColumn = EnumArray<Column, Value, kColumns.size()>;

inline const ColumnInfo& info_of(Column column) { return kColumns[static_cast<size_t>(column)]; }
inline std::string_view name_of(Column column) { return info_of(column).name; }

// For a name in a scenario or a stored result.
inline std::optional<Column> column_named(std::string_view name) {
  for (const ColumnInfo& column : kColumns) {
    if (column.name == name) return column.id;
  }
  return std::nullopt;
}

}  // namespace stockbench
