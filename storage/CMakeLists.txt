pkg_check_modules(pqxx REQUIRED IMPORTED_TARGET libpqxx)
pkg_check_modules(pq REQUIRED IMPORTED_TARGET libpq)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

# Each migration becomes a {"name", "sql"} in migrations.inc.
file(GLOB migrations CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/migrations/*.sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${migrations})
set(entries "")
foreach(migration IN LISTS migrations)
  cmake_path(GET migration FILENAME name)
  file(READ ${migration} sql)
  string(APPEND entries "{\"${name}\", R\"migration(${sql})migration\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/migrations.inc CONTENT "@entries@" @ONLY)

maitre_library(maitre_storage
  SOURCES
    aliases.cc
    backup.cc
    binary_copy.cc
    browse.cc
    change_listener.cc
    chunks.cc
    connection.cc
    connection_pool.cc
    connection_string.cc
    database.cc
    datasets.cc
    evaluations.cc
    export.cc
    held_out_reviews.cc
    interruption.cc
    inventory.cc
    lease_watch.cc
    migrations.cc
    models.cc
    names.cc
    operations.cc
    paging.cc
    postgres_programs.cc
    private_postgres.cc
    process.cc
    queue.cc
    record_tables.cc
    restore_script.cc
    revisions.cc
    scan.cc
    share_out.cc
    sql.cc
    write_check.cc
    writes/erasure.cc
    writes/import.cc
    writes/receipts.cc
    writes/record_changes.cc
    writes/small_write.cc
    writes/staging_table.cc
    writes/tombstones.cc
    writes/turns.cc
    writes/verdicts.cc
    writes/write_queue.cc
  DEPS maitre_records
  PRIVATE_DEPS PkgConfig::pqxx PkgConfig::pq ${UTF8PROC_LIBRARY})
target_include_directories(maitre_storage PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
