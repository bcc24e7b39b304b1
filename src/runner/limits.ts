import type { AgentKind } from '../workflow/ending.ts';

/** What a runner holds its program to. */
export interface Limits {
  timeoutMs: number;
  /** How long an agent may be silent while it thinks. Without it, silence is no fault. */
  stallMs?: number;
  /** Whose stream the program prints, which tells whether it thinks, waits for a tool or has finished. */
  agent?: AgentKind;
  maxOutputBytes?: number;
}
