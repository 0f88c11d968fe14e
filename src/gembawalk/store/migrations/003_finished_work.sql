CREATE TABLE kept_links (
    item TEXT NOT NULL, sha TEXT NOT NULL, link TEXT, reason TEXT NOT NULL, PRIMARY KEY (item, sha));
CREATE INDEX kept_links_by_sha ON kept_links (sha);
INSERT INTO settings SELECT 'last_unredacted_event', id FROM events ORDER BY id DESC LIMIT 1;
UPDATE decisions SET version = '*' WHERE item LIKE 'branch:%';
CREATE TABLE secret_rulings (body TEXT PRIMARY KEY);
CREATE TABLE finished (
    decision INTEGER PRIMARY KEY, batch INTEGER NOT NULL, sent_back INTEGER NOT NULL, seen TEXT);
INSERT INTO finished SELECT id, id, 0, NULL FROM decisions
    WHERE json_extract(choice, '$.verb') IN ('ratify', 'modify') AND NOT EXISTS (
        SELECT 1 FROM json_each(choice, '$.actions') WHERE json_extract(value, '$.kind') = 'answer');
CREATE TABLE put_off (
    decision INTEGER NOT NULL, item TEXT NOT NULL, seen TEXT NOT NULL, PRIMARY KEY (decision, item));
CREATE TABLE unsent_comments (
    item TEXT NOT NULL, digest TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (item, digest));
CREATE TABLE comment_drafts (item TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE files_read (
    item TEXT NOT NULL, path TEXT NOT NULL, fingerprint TEXT NOT NULL, PRIMARY KEY (item, path));
CREATE TABLE review_rounds (id INTEGER PRIMARY KEY, item TEXT NOT NULL, body TEXT NOT NULL);
CREATE INDEX review_rounds_by_item ON review_rounds (item);
CREATE TABLE proofs (item TEXT PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE checklists (item TEXT PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
