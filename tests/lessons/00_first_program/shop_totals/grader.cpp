#include <string>
#include <vector>

#include "tests/lessons/00_first_program/first_checks.hpp"
#include "tests/lessons/00_first_program/shop_totals/adapter.hpp"

namespace hostside::grading::shop_totals_grader {
namespace {

using exercises::shop_totals::Calls;

constexpr const char* why_a_sum_is_wrong =
    "Each sale must be added to the total of its shop exactly once. Many threads may add to the "
    "same total at the same time.";

/// Every total starts as `old_total`. Unless that is 0, each array is followed by elements that
/// must not be used. The last shop sells nothing, unless it is the only one.
void compare(const Calls& answer, const Calls& reference, int shop_count, int sale_count,
             int old_total, const char* rule, const char* why) {
  use_primary_context();
  const int spare = old_total == 0 ? 0 : 300;
  std::vector<int> calculated(shop_count);
  calculated.resize(shop_count + spare, old_total);
  std::vector<int> sales;
  for (int i = 0; i < sale_count + spare; ++i) {
    const int shop = shop_count == 1 ? 0 : random_between(0, shop_count - 2);
    const int cents = random_between(-2000, 9999);
    sales.insert(sales.end(), {shop, cents});
    if (i < sale_count) calculated[shop] += cents;
  }
  const DeviceArray<int> input(sales);
  const DeviceArray<int> actual(std::vector<int>(calculated.size(), old_total));
  const DeviceArray<int> expected(std::vector<int>(calculated.size(), old_total));

  const std::string sizes = fmt::format("{} sales in {} shops", sale_count, shop_count);
  must(reference.add_up(expected.data(), shop_count, input.data(), sale_count));
  expect_launched(answer.add_up(actual.data(), shop_count, input.data(), sale_count), sizes,
                  "shop_totals");
  expect_like_reference(actual.download(), expected.download(), calculated,
                        {.rule = rule,
                         .message = "the totals are wrong for " + sizes,
                         .why = why,
                         .at = old_total == 0 ? "add_sales" : "shop_totals"});
  expect(input.download() == sales,
         {.rule = "input-changed", .message = "changed the sales", .at = "add_sales"});
}

}  // namespace

GRADE(shop_totals, "adds every sale to its shop", "atomic-additions") {
  compare(answer(), reference(), 4, 10, 0, "wrong-result", why_a_sum_is_wrong);
  compare(answer(), reference(), 1, random_between(1025, 2000), 0, "wrong-result",
          why_a_sum_is_wrong);
}

GRADE(shop_totals, "replaces the old totals, and nothing else", "counters-must-start-at-zero") {
  for (const int sale_count : {random_between(3000, 4000), 3}) {
    compare(answer(), reference(), 1500, sale_count, 7777, "old-totals",
            "Every element was 7777 before the call. Each total must be zero before any thread "
            "adds to it. No thread may use the elements after the end of an array.");
  }
}

GRADE(shop_totals, "gives zeros when there are no sales", "the-last-block") {
  compare(answer(), reference(), 5, 0, 7777, "old-totals",
          "Every element was 7777 before the call. A shop with no sales has a total of 0.");
}

GRADE(shop_totals, "shares many sales among many blocks", "atomic-additions", "[sim]") {
  compare(answer(), reference(), 7, 20000, 0, "wrong-result", why_a_sum_is_wrong);
  expect_many_blocks("shop_totals");
}

GRADE(shop_totals, "returns the status of a call that fails", "check-every-call", "[sim]") {
  use_primary_context();
  const DeviceArray<int> sales(std::vector<int>{0, 100, 1, 250});
  const DeviceArray<int> totals(std::vector<int>(2));
  for (const int sale_count : {2, 0}) {
    with_each_call_failing([&](const InjectedFailure& failure) {
      const cudaError_t status = answer().add_up(totals.data(), 2, sales.data(), sale_count);
      expect_error_returned(status, failure, "shop_totals");
      static_cast<void>(cudaGetLastError());
    });
  }
}

}  // namespace hostside::grading::shop_totals_grader
