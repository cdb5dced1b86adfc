-- Events, request ids, and what an erasure must remember.

-- Dataset N keeps its events in events_N. The first three columns are as in reviews_template.
CREATE TABLE events_template (
  batch bigint NOT NULL,
  ordinal bigint NOT NULL,
  replaces bigint,
  key text COLLATE "C" NOT NULL,  -- The event_id, or a hash that stands in for it.
  business_id text COLLATE "C" NOT NULL,
  user_id text COLLATE "C" NOT NULL,
  kind text NOT NULL,  -- Such as 'CLICK'.
  time timestamptz
);

ALTER TABLE datasets
  ADD event_count bigint NOT NULL DEFAULT 0,
  ADD erased_user_count bigint NOT NULL DEFAULT 0;
UPDATE datasets
SET erased_user_count = (SELECT count(*) FROM erased_users WHERE dataset_id = datasets.id);

-- The answers to the writes that came with a request id, so that a retry gets the same one.
CREATE TABLE receipts (
  target text COLLATE "C" NOT NULL,  -- Such as 'dataset city' or 'model taste'.
  request_id text COLLATE "C" NOT NULL,
  request_sha256 text NOT NULL,
  answer bytea NOT NULL,
  create_time timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (target, request_id)
);

CREATE INDEX ON receipts (create_time);

-- Tombstones for an erased user's reviews, which keep them out when they come with no user id.
-- Each is the digest of a review's id, or of its business and text.
CREATE TABLE erased_reviews (
  dataset_id bigint NOT NULL REFERENCES datasets ON DELETE CASCADE,
  sha256 text NOT NULL,
  PRIMARY KEY (dataset_id, sha256)
);

-- The models that had learned from a user when they were erased, and the trainings that were doing
-- so and went on. Earlier erasures kept no list, so they get every model of an older revision.
ALTER TABLE erased_users
  ADD model_ids bigint[] NOT NULL DEFAULT '{}',
  ADD operation_ids integer[] NOT NULL DEFAULT '{}';
UPDATE erased_users SET model_ids = ARRAY(
  SELECT id FROM models JOIN revisions USING (dataset_id, revision)
  WHERE dataset_id = erased_users.dataset_id AND revisions.create_time < erase_time);

CREATE INDEX ON held_out_reviews (dataset_id, user_id);

ALTER TABLE models ADD operation_id integer;
-- How often an erasure has made a training start again.
ALTER TABLE operations ADD restarts integer NOT NULL DEFAULT 0;

-- Without these defaults, a server of schema 3 that is still running fails to create a dataset or
-- to erase a user. It would do both by halves.
ALTER TABLE datasets ALTER event_count DROP DEFAULT;
ALTER TABLE erased_users ALTER model_ids DROP DEFAULT;

-- The planner's statistics hold samples of a column's values, which an erasure cannot reach. So
-- the columns about a person have none. Restating a column's type drops the samples that exist.
ALTER TABLE held_out_reviews
  ALTER user_id TYPE text COLLATE "C", ALTER user_id SET STATISTICS 0,
  ALTER review TYPE jsonb, ALTER review SET STATISTICS 0;
ALTER TABLE receipts ALTER request_id SET STATISTICS 0, ALTER answer SET STATISTICS 0;

DO $$
DECLARE
  id bigint;
BEGIN
  FOR id IN SELECT datasets.id FROM datasets LOOP
    EXECUTE format('
      ALTER TABLE reviews_%1$s
        ALTER key TYPE text COLLATE "C", ALTER key SET STATISTICS 0,
        ALTER user_id TYPE text COLLATE "C", ALTER user_id SET STATISTICS 0,
        ALTER text TYPE text, ALTER text SET STATISTICS 0, ALTER text SET STORAGE EXTERNAL,
        ALTER date TYPE timestamptz, ALTER date SET STATISTICS 0;
      CREATE TABLE events_%1$s (LIKE events_template, PRIMARY KEY (key, batch));
      ALTER TABLE events_%1$s
        ALTER key SET STATISTICS 0, ALTER user_id SET STATISTICS 0, ALTER time SET STATISTICS 0;
      CREATE INDEX ON events_%1$s (key) WHERE replaces IS NOT NULL;
      CREATE INDEX ON events_%1$s (batch) WHERE ordinal > 0;
      CREATE INDEX ON events_%1$s (business_id)', id);
  END LOOP;
END $$;
