#include "server/access/local_user.h"

#include <grp.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <pwd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <string>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace maitre {
namespace {

// Room for one entry of the user or group database. A group's entry lists all its members.
constexpr size_t kEntryBytes = 256 << 10;

void CopyAddress(const sockaddr_storage& from, void* host, __be16& port) {
  if (from.ss_family == AF_INET) {
    const auto& v4 = reinterpret_cast<const sockaddr_in&>(from);
    std::memcpy(host, &v4.sin_addr, sizeof v4.sin_addr);
    port = v4.sin_port;
  } else {
    const auto& v6 = reinterpret_cast<const sockaddr_in6&>(from);
    std::memcpy(host, &v6.sin6_addr, sizeof v6.sin6_addr);
    port = v6.sin6_port;
  }
}

// Asks the kernel who owns the socket whose addresses mirror ours. See sock_diag(7).
absl::StatusOr<uid_t> OwnerOfClient(int accepted) {
  sockaddr_storage server{};
  sockaddr_storage client{};
  socklen_t size = sizeof server;
  if (getsockname(accepted, reinterpret_cast<sockaddr*>(&server), &size) != 0 ||
      getpeername(accepted, reinterpret_cast<sockaddr*>(&client), &size) != 0) {
    return absl::ErrnoToStatus(errno, "getpeername");
  }
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } question = {{sizeof question, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST},
                {.sdiag_family = static_cast<__u8>(client.ss_family),
                 .sdiag_protocol = IPPROTO_TCP,
                 .idiag_states = ~0U}};
  inet_diag_sockid& id = question.body.id;
  CopyAddress(client, id.idiag_src, id.idiag_sport);
  CopyAddress(server, id.idiag_dst, id.idiag_dport);
  std::ranges::fill(id.idiag_cookie, INET_DIAG_NOCOOKIE);

  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } answer{};
  const int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
  if (kernel < 0) return absl::ErrnoToStatus(errno, "sock_diag");
  const absl::Cleanup closing = [kernel] { close(kernel); };
  if (send(kernel, &question, sizeof question, 0) < 0 ||
      recv(kernel, &answer, sizeof answer, MSG_DONTWAIT) < 0) {
    return absl::ErrnoToStatus(errno, "sock_diag");
  }
  // A socket that its program has closed has no inode, and shows root as its owner. If there is no
  // socket at all, the kernel may answer with one that listens on the client's port.
  if (answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY || answer.body.idiag_inode == 0 ||
      answer.body.id.idiag_dport != id.idiag_dport) {
    return absl::NotFoundError("the kernel knows of no open socket at the client's address");
  }
  return answer.body.idiag_uid;
}

struct User {
  std::string name;
  std::vector<gid_t> groups;
};

// A user that has no entry goes by its number, and is in no group.
User LookUpUser(uid_t id) {
  std::vector<char> buffer(kEntryBytes);
  passwd entry{};
  passwd* found = nullptr;
  getpwuid_r(id, &entry, buffer.data(), buffer.size(), &found);
  if (!found) return {absl::StrCat(id)};
  int count = 0;
  getgrouplist(entry.pw_name, entry.pw_gid, nullptr, &count);
  std::vector<gid_t> groups(count, entry.pw_gid);
  getgrouplist(entry.pw_name, entry.pw_gid, groups.data(), &count);
  return {entry.pw_name, groups};
}

std::string NameOfGroup(gid_t id) {
  std::vector<char> buffer(kEntryBytes);
  group entry{};
  group* found = nullptr;
  getgrgid_r(id, &entry, buffer.data(), buffer.size(), &found);
  return found ? entry.gr_name : absl::StrCat(id);
}

}  // namespace

absl::Status CheckLocalUser(int socket) {
  constexpr char kRule[] =
      "this server has no tokens, so it admits only its own user, its group and root";
  const absl::StatusOr<uid_t> owner = OwnerOfClient(socket);
  if (!owner.ok()) {
    return absl::PermissionDeniedError(absl::StrCat(kRule, ", and it cannot tell who is calling (",
                                                    owner.status().message(),
                                                    "); start it with --tokens"));
  }
  if (*owner == 0 || *owner == geteuid()) return absl::OkStatus();
  const User user = LookUpUser(*owner);
  if (std::ranges::count(user.groups, getegid()) > 0) return absl::OkStatus();
  // Joining root's group would give far more than the use of this server.
  const std::string join = getegid() == 0
                               ? ""
                               : absl::StrCat(", or run: sudo usermod --append --groups ",
                                              NameOfGroup(getegid()), " ", user.name);
  return absl::PermissionDeniedError(
      absl::StrCat(kRule, "; to admit the user ", user.name, ", start it with --tokens", join));
}

}  // namespace maitre
