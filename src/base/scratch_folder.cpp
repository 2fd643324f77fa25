#include "base/scratch_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "base/errors.h"

namespace stockbench {
namespace {

constexpr size_t kLongestParent = 70;  // leaves room for our names in the 107 bytes of a Unix socket's path

// It names its own folder, so a copy under another name is the user's.
std::string folder_claim(const fs::path& folder) { return "created by stockbench as " + folder.filename().string(); }

bool is_abandoned(const fs::path& folder) {
  struct stat about{};
  if (lstat(folder.c_str(), &about) != 0 || !S_ISDIR(about.st_mode) || about.st_uid != geteuid()) return false;
  const int owner = open((folder / "owner").c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (owner < 0) return false;
  std::array<char, 128> claim{};
  const bool ours = read(owner, claim.data(), claim.size() - 1) > 0 && claim.data() == folder_claim(folder);
  const bool abandoned = ours && flock(owner, LOCK_SH | LOCK_NB) == 0;
  close(owner);
  return abandoned;
}

}  // namespace

std::optional<fs::path> cache_folder() {
  if (const auto cache = environment_variable("XDG_CACHE_HOME")) return fs::path(*cache) / "stockbench";
  if (const auto home = environment_variable("HOME")) return fs::path(*home) / ".cache" / "stockbench";
  return std::nullopt;
}

fs::path scratch_parent() {
  const fs::path chosen = fs::absolute(environment_variable("TMPDIR").value_or("/var/tmp"));
  return chosen.string().size() <= kLongestParent ? chosen : "/var/tmp";
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  std::string name = (parent / "stockbench-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) {
    throw EnvironmentError("cannot create a folder in {}: {}; set TMPDIR to use another folder", parent.string(),
                           std::strerror(errno));
  }
  path_ = name;
  lock_ = open((path_ / "owner").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  const std::string claim = folder_claim(path_);
  if (flock(lock_, LOCK_EX) == 0 && write(lock_, claim.data(), claim.size()) > 0) return;
  const std::string reason = std::strerror(errno);
  close(lock_);
  fs::remove_all(path_);
  throw EnvironmentError("cannot write in {}: {}; set TMPDIR to use another folder", parent.string(), reason);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  close(lock_);
}

std::vector<fs::path> abandoned_folders() {
  std::vector<fs::path> folders;
  for (const fs::path& parent : {scratch_parent(), cache_folder().value_or("")}) {
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(parent, missing)) {
      if (entry.path().filename().string().starts_with("stockbench-") && is_abandoned(entry)) folders.push_back(entry);
    }
  }
  return folders;
}

}  // namespace stockbench
