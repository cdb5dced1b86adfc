#pragma once

#include <gtest/gtest.h>

#include <filesystem>

#include "storage/admin/private_postgres.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

// A new folder of mode 0700, removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// Gives each test an empty, migrated schema in a real PostgreSQL, which the program's tests share.
class DatabaseTest : public testing::Test {
 protected:
  DatabaseTest();

  static PrivatePostgres& postgres();

  Database database_;
};

}  // namespace maitre::storage
