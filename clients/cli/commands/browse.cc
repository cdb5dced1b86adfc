#include "clients/cli/commands/commands.h"
#include "clients/cli/render/table.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

// Reads pages until it has the request's `page_size` items, and prints them as JSON or as a table.
template <typename Request, typename Page, typename Item, typename Cells>
void Show(const Client& client, const Console& console, Request request,
          Client::ItemsOf<Page, Item> items, Table table, Cells cells) {
  const int limit = request.page_size();
  int shown = 0;
  do {
    request.set_page_size(limit - shown);
    const Page page = client.Call<Page>(request);
    for (const Item& item : (page.*items)()) {
      console.json() ? Write(JsonLine(item)) : table.Add(cells(item));
      ++shown;
    }
    request.set_page_token(page.next_page_token());
  } while (shown < limit && !request.page_token().empty());
  if (console.json()) return;
  Write(shown > 0 ? table.Render() : "None found.\n");
  if (!request.page_token().empty()) Note("There are more; --limit shows them.");
}

}  // namespace

void ListBusinesses(const Client& client, const Console& console,
                    const v1::ListBusinessesRequest& request) {
  constexpr int kWidestName = 40;
  Show(client, console, request, &v1::ListBusinessesResponse::businesses,
       Table({{"ID"}, {"NAME"}, {"CITY"}, {"REVIEWS", Table::kRight}, {"HOURS"}}),
       [](const v1::FoundBusiness& found) -> std::vector<std::string> {
         const v1::Business& business = found.business();
         return {business.business_id(), Truncate(business.name(), kWidestName),
                 Truncate(business.city(), kWidestName), Count(found.review_count()),
                 business.never_open()      ? "never open"
                 : business.hours().empty() ? ""
                                            : "listed"};
       });
}

void ListUsers(const Client& client, const Console& console, const v1::ListUsersRequest& request) {
  Show(client, console, request, &v1::ListUsersResponse::users,
       Table({{"USER"}, {"REVIEWS", Table::kRight}}),
       [](const v1::User& user) -> std::vector<std::string> {
         return {user.user_id(), Count(user.review_count())};
       });
}

}  // namespace maitre::cli
