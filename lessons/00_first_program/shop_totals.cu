// A company has several shops, and one long list of sales. Add up the sales of each shop.

struct Sale {
  int shop;   ///< From 0 to shop_count - 1.
  int cents;  ///< Negative if the shop paid money back.
};

__global__ void add_sales(int* totals, const Sale* sales, int sale_count) {
  // TODO: this thread's sale must become part of its shop's total (about 2 lines).
}

/// Makes the GPU set totals[s] to the sum of the cents of all sales of shop s. Both arrays are in
/// device memory. `shop_count` is at least 1, and every sum fits in an int.
///
/// - Before the call, `totals` can hold any values.
/// - A shop with no sales gets a total of 0. `sale_count` can be 0.
/// - It changes no other memory.
/// - For a long list, the launch has more than one block, and each block has at least 32 threads.
/// - Returns cudaSuccess, or the status of the call or the launch that failed.
///
/// Advice: you do not have to wait for the kernel. The caller's cudaMemcpy waits for it.
cudaError_t shop_totals(int* totals, int shop_count, const Sale* sales, int sale_count) {
  // TODO: this launch is not enough. Make all of the description above true (about 3 more lines).
  add_sales<<<(sale_count + 255) / 256, 256>>>(totals, sales, sale_count);
  return cudaGetLastError();
}
