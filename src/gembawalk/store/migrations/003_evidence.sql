CREATE TABLE kept_links (
    item TEXT NOT NULL, sha TEXT NOT NULL, link TEXT, reason TEXT NOT NULL, PRIMARY KEY (item, sha));
CREATE INDEX kept_links_by_sha ON kept_links (sha);
UPDATE decisions SET version = '*' WHERE item LIKE 'branch:%';
