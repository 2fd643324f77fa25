#pragma once

#include <optional>
#include <vector>

#include "base/files.h"

namespace stockbench {

// Where set-up puts MySQL and where initialised data folders are kept.
std::optional<fs::path> cache_folder();
// TMPDIR, or else /var/tmp: /tmp is often in memory, where no commit is durable.
fs::path scratch_parent();

// A folder that only the user can enter, removed with the object. A locked file inside says who made it and
// that they are still alive.
class ScratchFolder {
 public:
  explicit ScratchFolder(const fs::path& parent = scratch_parent());
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  int lock_ = -1;
};

// This user's scratch folders whose stockbench is dead.
std::vector<fs::path> abandoned_folders();

}  // namespace stockbench
