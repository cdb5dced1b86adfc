-- The listed and predicted weeks of an evaluation of hours that was asked to keep them. They go with
-- the dataset that was tested on, whose listings they repeat.
CREATE TABLE held_out_restaurants (
  evaluation_id integer NOT NULL REFERENCES evaluations ON DELETE CASCADE,
  ordinal integer NOT NULL,
  dataset_id bigint NOT NULL REFERENCES datasets ON DELETE CASCADE,
  restaurant jsonb NOT NULL,
  PRIMARY KEY (evaluation_id, ordinal)
);
CREATE INDEX ON held_out_restaurants (dataset_id);
