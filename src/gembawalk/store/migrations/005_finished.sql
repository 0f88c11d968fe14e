CREATE TABLE finished (
    decision INTEGER PRIMARY KEY, batch INTEGER NOT NULL, sent_back INTEGER NOT NULL, seen TEXT);
INSERT INTO finished SELECT id, id, 0, NULL FROM decisions
    WHERE json_extract(choice, '$.verb') IN ('ratify', 'modify') AND NOT EXISTS (
        SELECT 1 FROM json_each(choice, '$.actions') WHERE json_extract(value, '$.kind') = 'answer');
