-- A purchase on the tables of a dump. scripts/time-commands writes shop.sql.
schema = "shop.sql"

function setup() execute("UPDATE products SET on_hand = ? WHERE id = 1", settings.stock) end
function remaining() return query("SELECT on_hand FROM products WHERE id = 1")[1].on_hand end
function list_orders() return query("SELECT reference AS `key` FROM purchases") end

function purchase(request)
  begin()
  local lock = params.lock == "no" and "" or " FOR UPDATE"
  local on_hand = query("SELECT on_hand FROM products WHERE id = 1" .. lock)[1].on_hand
  if on_hand < 1 then return "sold_out" end
  execute("UPDATE products SET on_hand = ? WHERE id = 1", on_hand - 1)
  execute("INSERT INTO purchases (reference) VALUES (?)", request.key)
  commit()
  return "sold"
end
