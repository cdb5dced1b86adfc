#pragma once

#include <utility>

#include "server/rpc/status.h"
#include "storage/paging.h"

namespace maitre {

// Answers a List call with a page. `items` is the response's repeated field.
template <typename Item, typename Response>
grpc::Status ReplyWithPage(absl::StatusOr<storage::Listed<Item>> page, Response* response,
                           google::protobuf::RepeatedPtrField<Item>* items) {
  if (!page.ok()) return ToGrpc(page.status());
  for (Item& item : page->items) items->Add(std::move(item));
  response->set_next_page_token(page->next_page_token);
  return grpc::Status::OK;
}

}  // namespace maitre
