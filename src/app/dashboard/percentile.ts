/** By nearest rank, so it is always a value that occurred. It selects without sorting, and reorders `values`. */
export function percentile(values: Float64Array, share: number): number | undefined {
  const rank = Math.ceil(share * values.length) - 1;
  const at = (index: number): number => values[index] ?? Number.NaN;
  let low = 0;
  let high = values.length - 1;
  while (low < high) {
    const pivot = at(low + Math.floor(Math.random() * (high - low)));
    let left = low;
    let right = high;
    while (left <= right) {
      while (at(left) < pivot) left++;
      while (at(right) > pivot) right--;
      if (left > right) break;
      const moved = at(left);
      values[left++] = at(right);
      values[right--] = moved;
    }
    if (right < rank) low = left;
    if (rank < left) high = right;
  }
  return values[rank];
}
