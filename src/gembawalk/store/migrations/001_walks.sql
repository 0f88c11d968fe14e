CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, type TEXT NOT NULL,
    actor TEXT NOT NULL, item TEXT, data TEXT NOT NULL);
CREATE INDEX events_by_item ON events (item);
CREATE INDEX events_by_type ON events (type);

CREATE TABLE walks (
    id INTEGER PRIMARY KEY, open INTEGER UNIQUE, first_event INTEGER NOT NULL, body TEXT NOT NULL);
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY, walk INTEGER NOT NULL, item TEXT NOT NULL, choice TEXT NOT NULL,
    title TEXT NOT NULL, at REAL NOT NULL, actor TEXT NOT NULL, until TEXT NOT NULL,
    version TEXT NOT NULL, undone INTEGER NOT NULL DEFAULT 0);
CREATE INDEX decisions_by_walk ON decisions (walk);
CREATE INDEX decisions_by_item ON decisions (item);
CREATE TABLE writes (
    id INTEGER PRIMARY KEY, decision INTEGER, item TEXT NOT NULL, state TEXT NOT NULL,
    body TEXT NOT NULL, awaited TEXT);
CREATE INDEX writes_by_decision ON writes (decision);
CREATE INDEX writes_by_state ON writes (state);
CREATE TABLE topics (id INTEGER PRIMARY KEY, title TEXT NOT NULL, at REAL NOT NULL);
CREATE TABLE items (id TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE escalations (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, state TEXT NOT NULL, body TEXT NOT NULL,
    objection TEXT);
CREATE INDEX escalations_by_state ON escalations (state);
CREATE TABLE offered (key TEXT PRIMARY KEY);
CREATE TABLE turns (id INTEGER PRIMARY KEY, item TEXT NOT NULL, walk INTEGER, body TEXT NOT NULL);
CREATE INDEX turns_by_item ON turns (item);
CREATE TABLE ratings (
    item TEXT NOT NULL, about TEXT NOT NULL, persona TEXT NOT NULL, useful INTEGER NOT NULL,
    at REAL NOT NULL, forgiven INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (item, about));
CREATE TABLE glimpses (item TEXT PRIMARY KEY, body TEXT NOT NULL);

CREATE TABLE nonces (nonce TEXT PRIMARY KEY, expires_at REAL NOT NULL, body TEXT NOT NULL);
CREATE TABLE reviews (item TEXT NOT NULL, body TEXT NOT NULL, UNIQUE (item, body));
CREATE TABLE overrides (body TEXT PRIMARY KEY);
CREATE TABLE verdicts (key TEXT PRIMARY KEY, objection TEXT);
CREATE TABLE runs (command TEXT PRIMARY KEY, tree TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE auth_work (item TEXT PRIMARY KEY, cleared TEXT);
CREATE TABLE seen (
    item TEXT PRIMARY KEY, stage TEXT NOT NULL, labelled INTEGER NOT NULL,
    updated_at REAL NOT NULL);

CREATE TABLE calls (
    id INTEGER PRIMARY KEY, at REAL NOT NULL, walk INTEGER, persona TEXT NOT NULL,
    purpose TEXT NOT NULL, purse TEXT NOT NULL, model TEXT NOT NULL, dollars REAL NOT NULL,
    priced INTEGER NOT NULL, item TEXT, tokens_pruned INTEGER NOT NULL,
    tokens_in INTEGER NOT NULL DEFAULT 0,
    tokens_out INTEGER NOT NULL DEFAULT 0, failure TEXT);
CREATE INDEX calls_by_time ON calls (at);
CREATE INDEX calls_by_walk ON calls (walk);
CREATE TABLE replies (key TEXT PRIMARY KEY, body TEXT NOT NULL);
