// Runs for argv[1] seconds: eight threads answer key-value requests from eight others, over socket pairs.
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <regex>
#include <sstream>
#include <thread>
#include <vector>

static std::atomic<bool> stopping;
static std::mutex store_lock;
static std::map<std::string, std::string> store;

static std::string answer(const std::string& requests) {
  static const std::regex form("(GET|PUT) ([a-z0-9]+) ?(.*)");
  std::istringstream lines(requests);
  std::ostringstream replies;
  std::smatch parts;
  for (std::string line; std::getline(lines, line);) {
    if (!std::regex_match(line, parts, form)) continue;
    const std::lock_guard<std::mutex> held(store_lock);
    if (parts[1] == "PUT") store[parts[2]] = parts[3];
    replies << store[parts[2]].size() << '\n';
  }
  return replies.str();
}

static void serve(int socket) {
  char buffer[4096];
  for (ssize_t size; (size = read(socket, buffer, sizeof buffer)) > 0;) {
    const std::string reply = answer(std::string(buffer, size));
    if (write(socket, reply.data(), reply.size()) < 0) return;
  }
}

static void ask(int socket) {
  char buffer[4096];
  for (unsigned key = socket; !stopping;) {
    std::ostringstream requests;
    for (int count = 0; count < 40; ++count) {
      key = key * 1103515245 + 12345;
      requests << (key % 3 ? "GET" : "PUT") << " key" << key % 50000 << " value" << key << '\n';
    }
    if (write(socket, requests.str().data(), requests.str().size()) < 0 || read(socket, buffer, sizeof buffer) < 0)
      break;
  }
  close(socket);
}

int main(int argc, char** argv) {
  std::vector<std::thread> threads;
  for (int pair = 0; pair < 8; ++pair) {
    int ends[2];
    socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends);
    threads.emplace_back(serve, ends[0]);
    threads.emplace_back(ask, ends[1]);
  }
  std::this_thread::sleep_for(std::chrono::duration<double>(argc > 1 ? std::atof(argv[1]) : 1));
  stopping = true;
  for (std::thread& thread : threads) thread.join();
}
