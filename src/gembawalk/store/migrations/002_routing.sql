CREATE TABLE seats (seat TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE corrections (id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT UNIQUE, persona TEXT);
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY, seat TEXT NOT NULL, item TEXT, open INTEGER NOT NULL,
    touched_at REAL NOT NULL, body TEXT NOT NULL);
CREATE INDEX tasks_by_seat ON tasks (seat, item);
CREATE INDEX tasks_by_time ON tasks (touched_at);
CREATE TABLE led (walk INTEGER NOT NULL, item TEXT NOT NULL, persona TEXT, PRIMARY KEY (walk, item));
