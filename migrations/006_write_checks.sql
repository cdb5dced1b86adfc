-- Each server adds a row here and removes it in the same transaction, to learn whether it can write.
-- The key lets the table be part of a publication.
CREATE TABLE write_checks (
  backend integer PRIMARY KEY
);
