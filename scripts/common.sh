# shellcheck shell=bash
# What the scripts share. Source it; do not run it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/stockbench
PATH=$PATH:/usr/sbin

say() { printf '%s\n' "$*" >&2; }

die() {
  say "error: $*"
  exit 3
}

# The server that stockbench itself would start.
find_mysqld() {
  if [[ -n ${STOCKBENCH_MYSQLD:-} ]]; then
    printf '%s\n' "$STOCKBENCH_MYSQLD"
  elif [[ -x $cache/mysql/bin/mysqld ]]; then
    printf '%s\n' "$cache/mysql/bin/mysqld"
  else
    command -v mysqld || command -v mariadbd
  fi
}

# with_huge_pages COMMAND...: a compiler otherwise spends up to a fifth of its time in page faults.
with_huge_pages() { GLIBC_TUNABLES=glibc.malloc.hugetlb=1 "$@"; }

# build FOLDER TARGET [CMAKE OPTION]...
build() {
  local folder=$root/$1 target=$2
  shift 2
  mkdir -p "$folder"
  (
    flock 9 # two commands started at once must not build at once
    if [[ ! -f $folder/build.ninja || $# -gt 0 ]]; then
      cmake -S "$root" -B "$folder" -G Ninja -DCMAKE_UNITY_BUILD=ON --log-level=WARNING "$@" >"$folder/configure.log" || exit
    fi
    # A compiler can take more than 1 GB, so there is one for each core at most.
    with_huge_pages ninja -C "$folder" -j "$(nproc)" "$target" |
      sed -u '/^ninja: \(Entering\|no work\)/d; /Re-checking globbed/d' >&2
  ) 9>"$folder/lock" || die "the build failed"
}

# CMake's options to build with Clang, on the standard library of the usual compiler.
clang_options() {
  printf '%s\n' -DCMAKE_CXX_COMPILER=clang++-22 "-DCMAKE_CXX_FLAGS=$(clang_library_flag)"
}
clang_library_flag() { echo "--gcc-install-dir=$(dirname "$("${CXX:-c++}" -print-libgcc-file-name)")"; }

# The stockbench to measure: STOCKBENCH if it is set, or else a fresh build.
stockbench_program() {
  [[ -n ${STOCKBENCH:-} ]] || build build stockbench
  printf '%s\n' "${STOCKBENCH:-$root/build/stockbench}"
}

# check_parts PREFIX PART...: a script has a function PREFIXPART for each part that it can run.
check_parts() {
  local part
  for part in "${@:2}"; do
    declare -F "$1$part" >/dev/null || die "unknown part '$part'; the top of this script lists them"
  done
}

median() { sort -g | awk '{ value[NR] = $1 } END { print (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2 }'; }
