-- Wrong: the guarded update keeps the stock from going below zero, but nobody looks at whether it matched a row.
-- The plain read before it hides the mistake until two buyers want the last unit.
--   stockbench explore --strategy=examples/unchecked-update.lua
function purchase(request)
  begin()
  if query("SELECT remain FROM stock WHERE id = ?", request.product)[1].remain < request.quantity then
    return "sold_out"
  end
  -- The fix: if execute(...) == 0 then return "sold_out" end
  execute("UPDATE stock SET remain = remain - ? WHERE id = ? AND remain >= ?",
    request.quantity, request.product, request.quantity)
  execute("INSERT INTO orders (id, user_id, product_id, quantity) VALUES (?, ?, ?, ?)",
    request.id, request.user, request.product, request.quantity)
  commit()
  return "sold"
end
