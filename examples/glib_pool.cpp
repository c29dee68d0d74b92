// An adapter for a third-party pool, GLib's GThreadPool: --pools glib
#include <glib.h>

#include <functional>
#include <memory>

#include <poolbench/register.hpp>

struct GlibPool {
  using Task = std::function<void()>;
  // GLib keeps idle threads for its next pool, and refuses tasks while a pool is being freed.
  static constexpr poolbench::PoolTraits traits{.keeps_threads = true,
                                                .destroy_only_when_idle = true};

  explicit GlibPool(unsigned n) : pool(g_thread_pool_new(run, nullptr, int(n), TRUE, nullptr)) {}
  ~GlibPool() { g_thread_pool_free(pool, FALSE, TRUE); }
  void post(Task task) { g_thread_pool_push(pool, new Task(std::move(task)), nullptr); }
  static void run(void* task, void*) { (*std::unique_ptr<Task>(static_cast<Task*>(task)))(); }

  GThreadPool* pool;
};

POOLBENCH_POOL("glib", GlibPool);
