find_package(Boost 1.74 CONFIG REQUIRED)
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
    names.cc paging.cc
    admin/backup.cc admin/migrations.cc admin/postgres_programs.cc admin/private_postgres.cc
    admin/restore_script.cc admin/write_check.cc
    datasets/browse.cc datasets/chunks.cc datasets/datasets.cc datasets/export.cc
    datasets/record_tables.cc
    evaluations/evaluations.cc evaluations/held_out.cc
    models/aliases.cc models/inventory.cc models/models.cc
    operations/lease_watch.cc operations/operations.cc operations/queue.cc
    postgres/binary_copy.cc postgres/change_listener.cc postgres/connection.cc
    postgres/connection_pool.cc postgres/connection_string.cc postgres/database.cc
    postgres/interruption.cc postgres/parallel.cc postgres/sql.cc
    retention/policy.cc retention/revisions.cc
    writes/erasure.cc writes/import.cc writes/receipts.cc writes/record_changes.cc
    writes/removal.cc writes/small_write.cc writes/snapshot_removal.cc writes/staging_table.cc
    writes/tombstones.cc writes/turns.cc writes/verdicts.cc writes/write_queue.cc
  DEPS maitre_records
  PRIVATE_DEPS Boost::headers PkgConfig::pqxx PkgConfig::pq ${UTF8PROC_LIBRARY})
target_include_directories(maitre_storage PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
