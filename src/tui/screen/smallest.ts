import type { Size } from './layout.tsx';

export const SMALLEST: Size = { width: 60, height: 16 };

export function isTooSmall({ width, height }: Size): boolean {
  return width < SMALLEST.width || height < SMALLEST.height;
}
