-- Wrong: it counts the orders and then inserts one. The count locks nothing, so buyers who count at the same time
-- all see room for one more.
--   stockbench explore --strategy=examples/count-then-insert.lua

-- It never changes the stock row, so it says how to set up its own tables and how to read what remains.
function setup()
  execute("CREATE TABLE quotas (product_id INT PRIMARY KEY, units INT NOT NULL)")
  execute("INSERT INTO quotas SELECT id, remain FROM stock")
  execute("CREATE INDEX by_product ON orders (product_id, quantity)")
end

function remaining(product)
  return query([[
    SELECT units - (SELECT COALESCE(SUM(quantity), 0) FROM orders WHERE product_id = ?)
    FROM quotas WHERE product_id = ?]], product, product)[1][1]
end

function purchase(request)
  begin()
  -- The fix: first query("SELECT units FROM quotas WHERE product_id = ? FOR UPDATE", request.product)
  if remaining(request.product) < request.quantity then
    return "sold_out"
  end
  execute("INSERT INTO orders (id, user_id, product_id, quantity) VALUES (?, ?, ?, ?)",
    request.id, request.user, request.product, request.quantity)
  commit()
  return "sold"
end
