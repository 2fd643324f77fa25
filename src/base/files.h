#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace stockbench {

namespace fs = std::filesystem;

// A user's file, less any byte order mark. Throws InputError if it is unreadable or past the limit.
std::string read_file(const fs::path& path, size_t limit_bytes);
// Readers see the old content or the new, never a part. Throws EnvironmentError.
void write_atomically(const fs::path& path, std::string_view content);
// Creates the folder and proves that it takes files. Throws InputError.
void prepare_output_folder(const fs::path& folder);

std::optional<fs::path> find_on_path(std::string_view program);
std::optional<std::string> environment_variable(const std::string& name);

}  // namespace stockbench
