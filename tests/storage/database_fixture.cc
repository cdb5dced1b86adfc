#include "tests/storage/database_fixture.h"

#include <cstdlib>
#include <string>
#include <system_error>

#include "storage/admin/migrations.h"
#include "tests/status_matchers.h"

namespace maitre::storage {

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "maitre-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category());
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() { std::filesystem::remove_all(path_); }

DatabaseTest::DatabaseTest() : database_(postgres().url()) {
  Transaction transaction = Ok(database_.Begin(Access::kWrite));
  Ok(transaction.Run("DROP SCHEMA IF EXISTS maitre CASCADE"));
  Ok(transaction.Commit());
  Ok(Migrate(database_));
}

PrivatePostgres& DatabaseTest::postgres() {
  static const TemporaryFolder folder;
  static const std::unique_ptr<PrivatePostgres> shared = Ok(PrivatePostgres::Open(folder.path()));
  return *shared;
}

}  // namespace maitre::storage
