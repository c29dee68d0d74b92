#include <cstdio>
#include <future>
#include <vector>

#include <poolbench/mutex_pool.hpp>

int main() {
  poolbench::MutexPool pool(4);
  std::vector<std::future<int>> squares;
  for (int n = 1; n <= 10; ++n) squares.push_back(pool.submit([n] { return n * n; }));
  int sum = 0;
  for (auto& square : squares) sum += square.get();
  std::printf("%d\n", sum);
}
