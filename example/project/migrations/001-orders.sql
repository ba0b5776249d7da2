CREATE TABLE orders (id serial PRIMARY KEY, total integer NOT NULL);
CREATE TABLE order_items (order_id integer NOT NULL REFERENCES orders, item text NOT NULL);
