-- Removing records, taking reviews down, and pruning.

-- A record is removed by a marker: a row with `removed` set, which hides the row that it `replaces`
-- and is no record itself. It repeats that row's columns, except for a review's text.
--
-- `written_live` is set in the rows of small writes, and not in those of imports. Both columns are
-- either true or NULL, so they take no room in an imported row.
--
-- Pruning deletes the rows that no kept revision shows. It also edits `replaces`, to point at the
-- nearest earlier row that is left.
DO $$
DECLARE
  suffix text;
  kind text;
BEGIN
  FOR suffix IN SELECT id::text FROM datasets UNION ALL SELECT 'template' LOOP
    FOREACH kind IN ARRAY ARRAY['businesses', 'reviews', 'events'] LOOP
      EXECUTE format(
        'ALTER TABLE %s_%s ADD removed boolean, ADD written_live boolean', kind, suffix);
      -- Among the rows that exist, only those with generated ids need `written_live`. They get it
      -- if their revision came from no file.
      CONTINUE WHEN kind = 'businesses' OR suffix = 'template';
      EXECUTE format('
        UPDATE %s_%s SET written_live = true
        WHERE key LIKE ''~%%'' AND batch NOT IN (SELECT batch FROM imported_files)', kind, suffix);
    END LOOP;
  END LOOP;
END $$;

-- Tombstones for the reviews that have been taken down. Each is the digest of a review's id or of
-- its text. The business lets an import compute the digests of only a few texts.
CREATE TABLE taken_down_reviews (
  dataset_id bigint NOT NULL REFERENCES datasets ON DELETE CASCADE,
  sha256 text NOT NULL,
  business_id text COLLATE "C" NOT NULL,
  PRIMARY KEY (dataset_id, sha256)
);

CREATE INDEX ON taken_down_reviews (dataset_id, business_id);

-- It counts takedowns too.
ALTER TABLE datasets RENAME erased_user_count TO erasure_count;

-- A pruned revision cannot be read. Its row stays for as long as records of its batch do, because
-- it says from which revision on they exist.
ALTER TABLE revisions ADD pruned boolean NOT NULL DEFAULT false;
CREATE INDEX ON revisions (dataset_id, revision) WHERE NOT pruned;

-- How often revisions have been pruned since the rows that only they showed were last deleted.
ALTER TABLE datasets ADD unswept_prunings integer NOT NULL DEFAULT 0;

-- The RetentionPolicy, in one row. With no row nothing is pruned.
CREATE TABLE retention (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  policy jsonb NOT NULL
);
