pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd)
add_executable(example-service service.cpp)
target_link_libraries(example-service PRIVATE stockbench_core PkgConfig::microhttpd)
