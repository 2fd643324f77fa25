cmake_minimum_required(VERSION 4.4)
project(stockbench VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Races buyers for limited stock on real MySQL and Redis, and audits the result")

option(STOCKBENCH_TESTS "Build the tests, the benchmarks and the example service" OFF)
option(STOCKBENCH_WERROR "Treat warnings as errors" OFF)
set(STOCKBENCH_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Clang is for the lint, the sanitizers and the fuzzer.
set(oldest_GNU 16)
set(oldest_Clang 22)
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest_${CMAKE_CXX_COMPILER_ID})
  message(FATAL_ERROR "stockbench needs GCC ${oldest_GNU} or later, and ${CMAKE_CXX_COMPILER} is version "
                      "${CMAKE_CXX_COMPILER_VERSION}. Set CXX to a newer compiler, and delete ${PROJECT_BINARY_DIR}.")
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2" CACHE STRING "" FORCE)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    $<$<BOOL:${STOCKBENCH_WERROR}>:-Werror>)
# An assertion names its file by the path in the repository.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
# Boost 1.74 would use std::unary_function, which C++17 removed.
add_compile_definitions(BOOST_NO_CXX98_FUNCTION_BASE=)
# Binding a symbol lazily would touch kilobytes of the first calling thread's stack.
add_link_options(LINKER:-z,now)
if(STOCKBENCH_SANITIZE)
  add_compile_options(-fsanitize=${STOCKBENCH_SANITIZE} -fno-sanitize-recover=all -g1)
  # The tests' time goes to their servers, so optimising would only slow the build.
  if(NOT STOCKBENCH_SANITIZE MATCHES fuzzer)
    add_compile_options(-O0)
  endif()
  add_link_options(-fsanitize=${STOCKBENCH_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt 8.1 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL 3.0 REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(PkgConfig REQUIRED)
# Lua's C++ build, so that a script's error unwinds through our frames.
pkg_check_modules(libraries REQUIRED IMPORTED_TARGET hiredis liburiparser lua5.4-c++)
pkg_check_modules(redis_tls QUIET IMPORTED_TARGET hiredis_ssl)
find_library(MYSQL_CONNECTOR mysqlcppconn REQUIRED)

configure_file(cmake/version.h.in generated/base/version.h @ONLY)
include(cmake/Scenarios.cmake)

add_library(stockbench_core OBJECT ${PROJECT_BINARY_DIR}/generated/built_in_scenarios.cpp)
# A unity build compiles each folder as one file, which parses the libraries' headers a tenth as often.
set_target_properties(stockbench_core PROPERTIES UNITY_BUILD_MODE GROUP)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "src/cli/main.cpp$")
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
target_sources(stockbench_core PRIVATE ${sources})
target_include_directories(stockbench_core PUBLIC src ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(stockbench_core PUBLIC
  CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json OpenSSL::SSL PkgConfig::libraries
  spdlog::spdlog Threads::Threads tomlplusplus::tomlplusplus ${MYSQL_CONNECTOR})
# Parsing these once saves a third of the build.
set(common_headers <algorithm> <chrono> <filesystem> <functional> <map> <ranges> <set> <thread> <unordered_map>
    <fmt/format.h> <spdlog/spdlog.h> <nlohmann/json.hpp>)
target_precompile_headers(stockbench_core PRIVATE ${common_headers})
if(redis_tls_FOUND)
  target_compile_definitions(stockbench_core PUBLIC STOCKBENCH_REDIS_TLS)
  target_link_libraries(stockbench_core PUBLIC PkgConfig::redis_tls)
endif()

# An object library, because a linker would drop the strategies from an archive: nothing refers to them.
file(GLOB strategies CONFIGURE_DEPENDS strategies/*.cpp)
add_library(stockbench_strategies OBJECT ${strategies})
target_link_libraries(stockbench_strategies PRIVATE stockbench_core)
# Two strategies may use the same name, so each is compiled alone. Most of that time would go to this header.
set_target_properties(stockbench_strategies PROPERTIES UNITY_BUILD OFF)
target_precompile_headers(stockbench_strategies PRIVATE src/workloads/stock/purchase.h)

add_executable(stockbench src/cli/main.cpp)
target_link_libraries(stockbench PRIVATE stockbench_core stockbench_strategies)
target_precompile_headers(stockbench REUSE_FROM stockbench_core)

if(STOCKBENCH_TESTS)
  enable_testing()
  add_subdirectory(examples/service)
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
include(cmake/Packaging.cmake)
