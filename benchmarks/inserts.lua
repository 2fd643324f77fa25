-- The most that `batched` could reach: plain inserts of 400 orders each, on one connection, with nothing else to do.
local rows_in_insert = 400
local connection, pieces, inserts

function prepare()
  connection = sysbench.sql.driver():connect()
  connection:query("DROP TABLE IF EXISTS orders")
  connection:query("CREATE TABLE orders (id INT PRIMARY KEY, user_id INT NOT NULL, product_id INT NOT NULL, " ..
    "quantity INT NOT NULL)")
end

-- An id is the number of its insert and then three digits. So one concatenation makes a statement, in almost no time.
function thread_init()
  connection = sysbench.sql.driver():connect()
  inserts = 0
  pieces = { "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (" }
  for row = 1, rows_in_insert do
    table.insert(pieces, string.format("%03d, ", row))
    table.insert(pieces, string.format("%03d, 1, 1)%s", row, row < rows_in_insert and ",(" or ""))
  end
end

function event()
  inserts = inserts + 1
  connection:query(table.concat(pieces, tostring(inserts)))
end
