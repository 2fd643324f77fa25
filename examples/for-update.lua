-- A right purchase: the same statements as the built-in pessimistic-write.
--   stockbench run --strategy=examples/for-update.lua
function purchase(request)
  begin()
  -- FOR UPDATE holds the row until commit(), so nobody can change it between this read and the write below.
  local remain = query("SELECT remain FROM stock WHERE id = ? FOR UPDATE", request.product)[1].remain
  if remain < request.quantity then
    return "sold_out" -- any answer but "sold" rolls back
  end
  -- The audit finds each sale's order by the request's id.
  execute("INSERT INTO orders (id, user_id, product_id, quantity) VALUES (?, ?, ?, ?)",
    request.id, request.user, request.product, request.quantity)
  execute("UPDATE stock SET remain = ? WHERE id = ?", remain - request.quantity, request.product)
  commit()
  return "sold"
end
