-- A dataset's name and revision numbers are used again after it is deleted, and its id is not. So an
-- evaluation keeps the ids of its datasets. They are no foreign keys, as it outlives its datasets.
-- NULL means that there is no such dataset, or that its id is not known.
ALTER TABLE evaluations ADD dataset_id bigint, ADD test_dataset_id bigint;

-- The operation that made an evaluation has the id, even of a dataset that is gone.
UPDATE evaluations SET dataset_id = operations.dataset_id
FROM operations WHERE (result -> 'evaluation' ->> 'id')::integer = evaluations.id;

-- Where the operation has been deleted, it was the dataset that has the name now, if that one had
-- the revision by then.
UPDATE evaluations SET dataset_id = datasets.id
FROM datasets JOIN revisions ON revisions.dataset_id = datasets.id
WHERE evaluations.dataset_id IS NULL AND datasets.name = evaluations.dataset
  AND revisions.revision = evaluations.revision AND revisions.create_time < evaluations.create_time;

UPDATE evaluations SET test_dataset_id = datasets.id
FROM datasets
WHERE datasets.name = description #>> '{study,protocol,hours,testDataset}'
  AND datasets.create_time < evaluations.create_time;

-- An operation holds a copy of its result's description.
UPDATE operations
SET result = jsonb_set(result, '{model,datasetId}', to_jsonb(dataset_id::text))
WHERE result ? 'model';

UPDATE operations
SET result = jsonb_set(result, '{evaluation,datasetId}', to_jsonb(dataset_id::text))
WHERE result ? 'evaluation';
