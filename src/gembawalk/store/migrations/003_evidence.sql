CREATE TABLE kept_links (
    item TEXT NOT NULL, sha TEXT NOT NULL, link TEXT, reason TEXT NOT NULL, PRIMARY KEY (item, sha));
CREATE INDEX kept_links_by_sha ON kept_links (sha);
INSERT INTO settings SELECT 'last_unredacted_event', id FROM events ORDER BY id DESC LIMIT 1;
UPDATE decisions SET version = '*' WHERE item LIKE 'branch:%';
