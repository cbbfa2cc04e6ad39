// ordered_pipeline.h: makes items one at a time, works on them in parallel, and finishes them in their order.
#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "support/parallel.h"

namespace proflens {

// make(item) fills an item, new or used, and returns false when there are no more. work(item, worker) runs on any of
// `workers` threads. No two calls of make(), and no two of finish(item), overlap.
// A thread calls between() when it holds no item.
template <class Item, class Make, class Work, class Finish>
void run_ordered_pipeline(
    unsigned workers, Make make, Work work, Finish finish, const std::function<void()>& between = [] {}) {
  std::mutex making;
  std::size_t made = 0;
  bool exhausted = false;

  std::mutex shared;
  std::condition_variable has_spare;
  // A fixed stock bounds memory when finishing is the slowest stage.
  std::vector<std::unique_ptr<Item>> spare(std::size_t{3} * workers);
  std::map<std::size_t, std::unique_ptr<Item>> worked;
  std::size_t finished = 0;
  bool finishing = false;
  bool failed = false;

  const auto run_one = [&](std::size_t worker) {
    std::unique_lock held(shared);
    has_spare.wait(held, [&] { return failed || !spare.empty(); });
    if (failed) return false;
    std::unique_ptr<Item> item = std::move(spare.back());
    spare.pop_back();
    held.unlock();

    if (!item) item = std::make_unique<Item>();
    std::unique_lock turn(making);
    // Set first, so that nothing more is made after an exception.
    if (std::exchange(exhausted, true) || !make(*item)) return false;
    exhausted = false;
    const std::size_t number = made++;
    turn.unlock();
    work(*item, worker);

    held.lock();
    worked.emplace(number, std::move(item));
    while (!finishing && !worked.empty() && worked.begin()->first == finished) {
      item = std::move(worked.extract(worked.begin()).mapped());
      finishing = true;
      held.unlock();
      finish(*item);
      held.lock();
      finishing = false;
      ++finished;
      spare.push_back(std::move(item));
      has_spare.notify_one();
    }
    return true;
  };
  parallel_for(workers, workers, [&](std::size_t worker) {
    try {
      while (run_one(worker)) between();
    } catch (...) {
      const std::lock_guard held(shared);
      failed = true;
      has_spare.notify_all();
      throw;
    }
  });
}

}  // namespace proflens
