-- Models, evaluations, and the operations that make them. A jsonb column holds a message of the API
-- in protobuf's JSON form, less the fields that have columns of their own.

-- Outlives a name's models, so that no version is used twice.
CREATE TABLE model_names (
  name text COLLATE "C" PRIMARY KEY,
  last_version integer NOT NULL
);

CREATE TABLE models (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text COLLATE "C" NOT NULL REFERENCES model_names,
  version integer NOT NULL,
  dataset_id bigint NOT NULL REFERENCES datasets,
  revision integer NOT NULL,
  description jsonb NOT NULL,
  create_time timestamptz NOT NULL DEFAULT now(),
  UNIQUE (name, version)
);

CREATE TABLE model_chunks (
  model_id bigint NOT NULL REFERENCES models ON DELETE CASCADE,
  ordinal integer NOT NULL,
  bytes bytea NOT NULL,
  PRIMARY KEY (model_id, ordinal)
);

-- Weights hardly compress, and trying is slow.
ALTER TABLE model_chunks ALTER bytes SET STORAGE EXTERNAL;

-- Each alias is a stack: a promotion adds a row, and a rollback takes rows off. Writers hold the
-- name's row in model_names.
CREATE TABLE promotions (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  alias text COLLATE "C" NOT NULL,
  model_id bigint NOT NULL REFERENCES models ON DELETE CASCADE,
  create_time timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX ON promotions (model_id);

-- The versions on each stack, once each. The alias points at place 1, and rolls back to place 2.
CREATE VIEW alias_history AS
SELECT name, alias, version, model_id, max(promotions.id) AS promotion,
       row_number() OVER (PARTITION BY name, alias ORDER BY max(promotions.id) DESC) AS place
FROM promotions JOIN models ON models.id = model_id
GROUP BY name, alias, version, model_id;

-- An evaluation outlives its dataset, so it keeps only the dataset's name.
CREATE TABLE evaluations (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  task text NOT NULL,
  dataset text COLLATE "C" NOT NULL,
  revision integer NOT NULL,
  description jsonb NOT NULL,
  create_time timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE measurements (
  evaluation_id integer NOT NULL REFERENCES evaluations ON DELETE CASCADE,
  ordinal integer NOT NULL,
  candidate text NOT NULL,
  fold integer NOT NULL,
  slice text NOT NULL,
  x double precision,
  metric text NOT NULL,
  value double precision NOT NULL,
  low double precision,
  high double precision,
  n integer NOT NULL,
  PRIMARY KEY (evaluation_id, ordinal)
);

-- The split and the predictions of an evaluation that was asked to keep them.
CREATE TABLE held_out_reviews (
  evaluation_id integer NOT NULL REFERENCES evaluations ON DELETE CASCADE,
  ordinal integer NOT NULL,
  dataset_id bigint NOT NULL REFERENCES datasets ON DELETE CASCADE,
  user_id text COLLATE "C" NOT NULL,
  review jsonb NOT NULL,
  PRIMARY KEY (evaluation_id, ordinal)
);

CREATE TABLE operations (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  request_id text UNIQUE,
  request jsonb NOT NULL,
  -- No foreign key: an operation whose dataset is deleted fails, and stays on record.
  dataset_id bigint NOT NULL,
  revision integer NOT NULL,
  -- The names of the plugins that its worker must have.
  plugins text[] NOT NULL,
  state text NOT NULL DEFAULT 'QUEUED'
    CHECK (state IN ('QUEUED', 'RUNNING', 'SUCCEEDED', 'FAILED', 'CANCELLED')),
  stage text NOT NULL DEFAULT '',
  progress real NOT NULL DEFAULT 0,
  peak_memory_bytes bigint NOT NULL DEFAULT 0,
  result jsonb,
  -- Only the newest attempt may write to the row.
  attempt integer NOT NULL DEFAULT 0,
  worker text NOT NULL DEFAULT '',
  lapsed_attempts integer NOT NULL DEFAULT 0,
  lease_end timestamptz,
  progress_time timestamptz,
  create_time timestamptz NOT NULL DEFAULT now(),
  start_time timestamptz,
  end_time timestamptz
);

CREATE INDEX unfinished_operations ON operations (id) WHERE end_time IS NULL;
