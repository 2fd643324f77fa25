#pragma once

#include "store/address.h"

namespace stockbench {

// Prepares an address for connections. It finds out, before any login is sent, whether the server offers TLS. If it
// does not, a mode that demands TLS throws StoreError, and PREFERRED becomes DISABLED. Otherwise MariaDB's client
// library would take the connection to be encrypted, and send the password as it is.
Address with_tls_settled(Address address);

}  // namespace stockbench
