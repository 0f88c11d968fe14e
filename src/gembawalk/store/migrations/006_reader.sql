CREATE TABLE unsent_comments (
    item TEXT NOT NULL, digest TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (item, digest));
CREATE TABLE comment_drafts (item TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE files_read (
    item TEXT NOT NULL, path TEXT NOT NULL, fingerprint TEXT NOT NULL, PRIMARY KEY (item, path));
CREATE TABLE review_rounds (id INTEGER PRIMARY KEY, item TEXT NOT NULL, body TEXT NOT NULL);
CREATE INDEX review_rounds_by_item ON review_rounds (item);
