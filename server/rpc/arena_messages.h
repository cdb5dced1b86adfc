#pragma once

#include <google/protobuf/arena.h>
#include <grpcpp/support/message_allocator.h>

#include <array>
#include <cstddef>

namespace maitre {

// Makes a call's request and response in one block of memory. A request of 50 reviews is otherwise
// 150 allocations, which one thread makes and another frees.
template <typename Request, typename Response>
class ArenaMessages final : public grpc::MessageAllocator<Request, Response> {
 public:
  grpc::MessageHolder<Request, Response>* AllocateMessages() override { return new Holder; }

 private:
  class Holder final : public grpc::MessageHolder<Request, Response> {
   public:
    Holder() {
      this->set_request(google::protobuf::Arena::CreateMessage<Request>(&arena_));
      this->set_response(&response_);
    }
    void Release() override { delete this; }

   private:
    alignas(std::max_align_t) std::array<char, 16 << 10> first_block_;
    google::protobuf::Arena arena_{first_block_.data(), first_block_.size()};
    Response response_;
  };
};

}  // namespace maitre
