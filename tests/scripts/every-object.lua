-- Creates every kind of object, under names that the user's database has too.
function setup()
  execute("CREATE OR REPLACE VIEW in_stock AS SELECT id, remain FROM stock WHERE remain > 0")
  execute("CREATE TABLE draft LIKE orders")
  execute("RENAME TABLE draft TO customers")
  execute("ALTER TABLE customers ADD CONSTRAINT fk_stock FOREIGN KEY (product_id) REFERENCES stock (id)")
  execute("CREATE TRIGGER checked BEFORE INSERT ON orders FOR EACH ROW SET NEW.quantity = 1")
  execute("CREATE FUNCTION one_unit() RETURNS INT DETERMINISTIC RETURN 1")
  execute([[CREATE PROCEDURE take(product INT) BEGIN
    UPDATE in_stock SET remain = remain - one_unit() WHERE id = product;
    SELECT ROW_COUNT() AS taken;
  END]])
  execute("CREATE EVENT tidy ON SCHEDULE EVERY 1 DAY DISABLE DO DELETE FROM customers")
  assert(#query("SELECT * FROM customers") == 0)
end

function purchase(request)
  begin()
  if query("CALL take(?)", request.product)[1].taken == 0 then return "sold_out" end
  execute("INSERT INTO orders (id, user_id, product_id, quantity) VALUES (?, ?, 1, 0)", request.id, request.user)
  commit()
  return "sold"
end
