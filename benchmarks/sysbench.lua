-- The statements of pessimistic-write and atomic, for sysbench to send. `idle` opens no connection at all.
sysbench.cmdline.options = { strategy = { "pessimistic-write, atomic or idle", "atomic" } }

function prepare()
  local connection = sysbench.sql.driver():connect()
  connection:query("DROP TABLE IF EXISTS stock, orders")
  connection:query("CREATE TABLE stock (id INT PRIMARY KEY, remain BIGINT NOT NULL)")
  connection:query("CREATE TABLE orders (id INT PRIMARY KEY, user_id INT NOT NULL, product_id INT NOT NULL, " ..
    "quantity INT NOT NULL)")
  connection:query("INSERT INTO stock VALUES (1, 1000000000)")
end

local connection, id, strategy

function thread_init(thread)
  strategy = sysbench.opt.strategy
  id = thread + 1
  if strategy == "idle" then
    ffi.cdef("int usleep(unsigned)")
  else
    connection = sysbench.sql.driver():connect()
  end
end

function event()
  if strategy == "idle" then
    ffi.C.usleep(999999)
    return
  end
  local insert = string.format("INSERT INTO orders (id, user_id, product_id, quantity) VALUES (%d, %d, 1, 1)", id, id)
  connection:query("BEGIN")
  if strategy == "atomic" then
    connection:query("UPDATE stock SET remain = remain - 1 WHERE id = 1 AND remain >= 1")
    connection:query(insert)
  else
    local remain = connection:query_row("SELECT remain FROM stock WHERE id = 1 FOR UPDATE")
    connection:query(insert)
    connection:query(string.format("UPDATE stock SET remain = %d WHERE id = 1", remain - 1))
  end
  connection:query("COMMIT")
  id = id + sysbench.opt.threads
end
