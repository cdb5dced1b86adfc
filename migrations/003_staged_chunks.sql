-- A worker stores an artifact's chunks on several connections, in its operation's name. One short
-- transaction then hands them to the new model. Any other end of the attempt deletes them.
ALTER TABLE model_chunks
  DROP CONSTRAINT model_chunks_pkey,
  ALTER model_id DROP NOT NULL,
  ADD operation_id integer REFERENCES operations ON DELETE CASCADE,
  ADD chunk_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  ADD UNIQUE (model_id, ordinal),
  ADD UNIQUE (operation_id, ordinal),
  ADD CHECK (num_nonnulls(model_id, operation_id) = 1);
