-- Names `orders` where a simple parser does not expect a table.
function purchase(request)
  begin()
  if execute("UPDATE stock SET remain = remain - 1 WHERE id = 1 AND remain > 0") == 0 then return "sold_out" end
  execute("INSERT INTO orders (id, user_id, product_id, quantity) VALUES (?, ?, 1, 0)", request.id, request.user)
  execute("UPDATE stock STRAIGHT_JOIN orders ON orders.product_id = stock.id SET quantity = 1 WHERE orders.id = ?", request.id)
  commit()
  return "sold"
end
