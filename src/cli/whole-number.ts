import { InvalidArgumentError } from 'commander';

/** A parser for an option's value. */
export function wholeNumber(most: number): (typed: string) => number {
  return (typed) => {
    if (/^\d+$/.test(typed.trim()) && Number(typed) <= most) return Number(typed);
    throw new InvalidArgumentError(`Give a whole number from 0 to ${most}.`);
  };
}
