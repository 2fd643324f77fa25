find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

find_package(Java 11 REQUIRED COMPONENTS Development)
include(UseJava)
foreach(library HikariCP mariadb-java-client slf4j-api slf4j-nop)
  find_jar(${library}_jar ${library})
  list(APPEND jars ${${library}_jar})
endforeach()
add_jar(java_programs SOURCES java/Shop.java java/JdbcClient.java INCLUDE_JARS ${jars})
string(JOIN ":" class_path ${CMAKE_CURRENT_BINARY_DIR}/java_programs.jar ${jars})

function(add_suite name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 8)
  # Optimising the tests themselves would only slow their build.
  target_compile_options(${name} PRIVATE -O0)
  # Clang reports RapidCheck's own use of std::aligned_storage.
  target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  target_compile_definitions(${name} PRIVATE
    SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
    INSTALL_COMMAND="${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR}"
    STOCKBENCH_PROGRAM="$<TARGET_FILE:stockbench>"
    EXAMPLE_SERVICE="$<TARGET_FILE:example-service>"
    JAVA_COMMAND="${Java_JAVA_EXECUTABLE} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp ${class_path}")
  target_link_libraries(${name} PRIVATE
    stockbench_core stockbench_strategies GTest::gtest GTest::gmock rapidcheck example_http_server)
  add_dependencies(${name} stockbench example-service java_programs)
endfunction()

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_suite(stockbench_tests ${test_sources})
target_precompile_headers(stockbench_tests PRIVATE ${common_headers} harness.h)
add_test(NAME stockbench_tests COMMAND stockbench_tests)
add_suite(other_clients_tests EXCLUDE_FROM_ALL clients/other_clients_test.cpp harness.cpp relay.cpp with_proxy.cpp)

if(STOCKBENCH_SANITIZE MATCHES fuzzer)
  add_executable(fuzz_parsers fuzz/parsers.cpp)
  target_link_libraries(fuzz_parsers PRIVATE stockbench_core stockbench_strategies -fsanitize=fuzzer)
endif()
