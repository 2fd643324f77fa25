-- It only inserts, so that a million orders for the audit are quickly made.
function setup() execute("CREATE TABLE purchases (id INT AUTO_INCREMENT PRIMARY KEY, reference CHAR(36))") end
function list_orders() return query("SELECT reference AS `key` FROM purchases") end

function purchase(request)
  execute("INSERT INTO purchases (reference) VALUES (?)", request.key)
  return "sold"
end
