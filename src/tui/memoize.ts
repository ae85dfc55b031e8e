/** Remembers one call. Every frame asks for the same few things, and most frames change none of them. */
export function memoizeLast<Arguments extends unknown[], Result>(
  compute: (...args: Arguments) => Result,
): (...args: Arguments) => Result {
  let last: { args: Arguments; result: Result } | undefined;
  return (...args) => {
    if (!last?.args.every((value, index) => Object.is(value, args[index]))) last = { args, result: compute(...args) };
    return last.result;
  };
}
