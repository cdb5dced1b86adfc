#include "clients/cli/commands/browse.h"

#include <iostream>

#include "absl/strings/str_join.h"
#include "clients/cli/render/table.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

// Reads pages until it has `limit` items, and prints them as JSON or as rows of `table`.
template <typename Request, typename Page, typename Item, typename Cells>
void Show(const Client& client, const Console& console, Page (Client::*list)(const Request&) const,
          const google::protobuf::RepeatedPtrField<Item>& (Page::*items)() const, Request request,
          int limit, Table table, Cells cells) {
  int shown = 0;
  do {
    request.set_page_size(limit - shown);
    const Page page = (client.*list)(request);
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

void ListBusinesses(const Client& client, const Console& console, const BrowseOptions& options) {
  constexpr int kWidestName = 40;
  v1::ListBusinessesRequest request;
  request.set_dataset(options.dataset);
  request.set_query(absl::StrJoin(options.words, " "));
  request.set_without_hours(options.missing);
  Show(client, console, &Client::ListBusinesses, &v1::ListBusinessesResponse::businesses, request,
       options.limit, Table({{"ID"}, {"NAME"}, {"CITY"}, {"REVIEWS", Table::kRight}, {"HOURS"}}),
       [](const v1::FoundBusiness& found) -> std::vector<std::string> {
         const v1::Business& business = found.business();
         return {business.business_id(), Truncate(business.name(), kWidestName),
                 Truncate(business.city(), kWidestName), Count(found.review_count()),
                 business.hours().empty() ? "" : "listed"};
       });
}

void ListUsers(const Client& client, const Console& console, const BrowseOptions& options) {
  v1::ListUsersRequest request;
  request.set_dataset(options.dataset);
  Show(client, console, &Client::ListUsers, &v1::ListUsersResponse::users, request, options.limit,
       Table({{"USER"}, {"REVIEWS", Table::kRight}}),
       [](const v1::User& user) -> std::vector<std::string> {
         return {user.user_id(), Count(user.review_count())};
       });
}

void RenderEvaluation(const Client& client, int id) {
  // Not through Write: the page runs its code only if every byte is as the server hashed it.
  client.RenderEvaluation(
      id, [](const v1::RenderEvaluationResponse& part) { std::cout << part.html(); });
}

}  // namespace maitre::cli
