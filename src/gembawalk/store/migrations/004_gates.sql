CREATE TABLE secret_rulings (body TEXT PRIMARY KEY);
