#pragma once

#include <string_view>

#include "store/store_error.h"

namespace stockbench {

// What an error of MySQL or MariaDB means. An error that is not known here is `other`, which blames nobody's code.
StoreError::Kind mysql_error_kind(int code, std::string_view sql_state);
// Text to append to the server's message; empty for most errors.
std::string_view mysql_error_advice(int code);

}  // namespace stockbench
