-- Datasets and their revisions. The records of dataset N are in tables of its own, businesses_N and
-- reviews_N, which its first import makes from the two templates below.

CREATE TABLE datasets (
  -- Never used twice, so it tells a dataset from a deleted one of the same name.
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text COLLATE "C" NOT NULL UNIQUE,
  -- The newest revision and its totals.
  revision integer NOT NULL DEFAULT 0,
  business_count integer NOT NULL DEFAULT 0,
  review_count integer NOT NULL DEFAULT 0,
  restaurant_count integer NOT NULL DEFAULT 0,
  restaurants_with_hours integer NOT NULL DEFAULT 0,
  create_time timestamptz NOT NULL DEFAULT now(),
  update_time timestamptz NOT NULL DEFAULT now()
);

-- An import takes a batch id when it starts, and a revision number only as it commits.
CREATE SEQUENCE batch_ids;

CREATE TABLE revisions (
  dataset_id bigint NOT NULL REFERENCES datasets ON DELETE CASCADE,
  revision integer NOT NULL,
  batch bigint NOT NULL UNIQUE,
  create_time timestamptz NOT NULL DEFAULT clock_timestamp(),
  PRIMARY KEY (dataset_id, revision)
);

-- The exact files that a revision came from.
CREATE TABLE imported_files (
  batch bigint NOT NULL REFERENCES revisions (batch) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
  ordinal integer NOT NULL,
  name text NOT NULL,
  size_bytes bigint NOT NULL,
  sha256 text NOT NULL,
  PRIMARY KEY (batch, ordinal)
);

-- Tombstones. Later imports leave out these users' reviews.
CREATE TABLE erased_users (
  dataset_id bigint NOT NULL REFERENCES datasets ON DELETE CASCADE,
  user_sha256 text NOT NULL,
  erase_time timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (dataset_id, user_sha256)
);

-- Rows are never edited. A changed record is a new row, whose `replaces` is the batch of the row
-- that it hides from its own revision on. `ordinal` is a row's place in its import.

CREATE TABLE businesses_template (
  batch bigint NOT NULL,
  ordinal bigint NOT NULL,
  replaces bigint,
  business_id text COLLATE "C" NOT NULL,
  name text NOT NULL,
  address text NOT NULL,
  city text NOT NULL,
  state text NOT NULL,
  postal_code text NOT NULL,
  phone text NOT NULL,
  latitude double precision,
  longitude double precision,
  time_zone text NOT NULL,
  categories text[] NOT NULL,
  hours text[] NOT NULL,  -- Such as 'FRIDAY 17:30-02:00'. Empty if unknown.
  unknown_days text[] NOT NULL,
  closed_for_good boolean NOT NULL,
  verdict text NOT NULL,  -- Such as 'CONFIRMED'. Empty unless a person has checked these hours.
  is_restaurant boolean,  -- As an import declared. Where it is NULL, the next column decides.
  restaurant_by_categories boolean NOT NULL
);

CREATE TABLE reviews_template (
  batch bigint NOT NULL,
  ordinal bigint NOT NULL,
  replaces bigint,
  key text COLLATE "C" NOT NULL,  -- The review_id, or a hash that stands in for it.
  business_id text COLLATE "C" NOT NULL,
  user_id text COLLATE "C" NOT NULL,  -- Empty if unknown.
  stars real,
  date timestamptz,
  text text NOT NULL
);

-- Every training reads all the text, so it is stored uncompressed.
ALTER TABLE reviews_template ALTER text SET STORAGE EXTERNAL;
