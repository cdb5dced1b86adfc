-- Three more fields of a business:
--
--   hours_text  The hours as their source wrote them, if that says more than `hours` can.
--   never_open  Whether the listing is closed on all seven days. Empty `hours` are then not unknown.
--   attributes  Names and values in turn, such as {price,$$,wifi,free}. The names are in the order
--               of their bytes and no value is empty, so equal attributes are equal arrays.
--
-- The defaults fill in the existing rows, and are then dropped. So an older server that is still
-- running fails to write a business. Otherwise it would lose these fields.
DO $body$
DECLARE
  suffix text;
BEGIN
  FOR suffix IN SELECT 'template' UNION ALL SELECT id::text FROM datasets LOOP
    EXECUTE format('
      ALTER TABLE businesses_%1$s
        ADD hours_text text NOT NULL DEFAULT %2$L,
        ADD never_open boolean NOT NULL DEFAULT false,
        ADD attributes text[] NOT NULL DEFAULT %3$L;
      ALTER TABLE businesses_%1$s
        ALTER hours_text DROP DEFAULT, ALTER never_open DROP DEFAULT, ALTER attributes DROP DEFAULT',
      suffix, '', '{}');
  END LOOP;
END $body$;
