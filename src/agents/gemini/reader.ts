import * as z from 'zod';
import type { AgentResult, Spend } from '../../workflow/agent-result.ts';
import type { AgentEvent, Exit, Phase, StreamReader } from '../agent.ts';
import { canContinue } from '../end-reason.ts';
import { extended, note, readJsonLine, remember, said, subjectOf, toolCall, toolResult } from '../events.ts';
import type { Estimate } from '../prices.ts';
import { type Evidence, endReasonOf } from './end-reason.ts';
import { Meter, Stats } from './usage.ts';

/** On stderr. Its stream says nothing of a failed request until the last of ten has failed, minutes later. */
export const RETRY = /^Attempt \d+ failed\b.*?(?=\. Retrying)/;

const text = z.string().catch('');
const Failure = z.object({ type: text, message: text }).optional().catch(undefined);

const GeminiEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('init'), session_id: z.string(), timestamp: text, model: text }),
  z.object({ type: z.literal('message'), role: z.literal('assistant'), content: text }),
  z.object({
    type: z.literal('tool_use'),
    tool_id: text,
    tool_name: text,
    parameters: z.record(z.string(), z.unknown()).catch({}),
  }),
  z.object({ type: z.literal('tool_result'), tool_id: text, output: text, error: Failure }),
  z.object({ type: z.literal('error'), severity: text, message: text }),
  z.object({ type: z.literal('result'), status: text, error: Failure, stats: Stats.optional().catch(undefined) }),
]);
type GeminiEvent = z.infer<typeof GeminiEvent>;

export class GeminiReader implements StreamReader {
  private readonly meter: Meter;
  private readonly evidence: Evidence;
  private readonly openTools = new Set<string>();
  private toolCalls = 0;
  private start?: Extract<GeminiEvent, { type: 'init' }>;
  /** A message comes in pieces, and ends at the next event of another kind. */
  private pieces = '';
  private lastWords = '';

  constructor(isResumed: boolean, estimate: Estimate) {
    this.meter = new Meter(estimate);
    this.evidence = { isResumed, hasReplied: false };
  }

  read(line: string): AgentEvent[] {
    const retry = RETRY.exec(line)?.[0];
    if (!retry) return readJsonLine(line, GeminiEvent, (event) => this.readEvent(event));
    // In a tool it is a subagent's, whose recovery would not show.
    if (this.openTools.size === 0) this.evidence.retry = retry;
    return note(retry);
  }

  sessionFile(): { session: string; read(line: string): void } | undefined {
    const { start, meter } = this;
    return start && { session: start.session_id, read: (line) => meter.readSessionLine(line, start.timestamp) };
  }

  session(): string | undefined {
    return this.start?.session_id;
  }

  phase(): Phase {
    if (this.evidence.result) return 'finished';
    return this.openTools.size > 0 ? 'in-tool' : 'thinking';
  }

  spend(): Spend {
    return this.meter.spend(this.toolCalls + (this.evidence.result?.status === 'success' ? 1 : 0));
  }

  result(exit: Exit): AgentResult {
    const reason = endReasonOf(this.evidence, exit);
    return {
      ...reason,
      text: this.pieces.trim() ? this.pieces : this.lastWords,
      session: canContinue(reason) ? this.session() : undefined,
      model: this.start?.model,
      deniedTools: [],
      spend: this.spend(),
      // It counts each process afresh. These only tell the next reader that its run is resumed.
      sessionTotals: canContinue(reason) ? this.spend() : undefined,
    };
  }

  private readEvent(event: GeminiEvent): AgentEvent[] {
    switch (event.type) {
      case 'init':
        this.start = event;
        return [];
      case 'message':
        this.hearReply();
        this.pieces = extended(this.pieces, event.content);
        return [];
      case 'tool_use':
        this.hearReply();
        this.toolCalls++;
        remember(this.openTools, event.tool_id);
        return [...this.endMessage(), ...toolCall(event.tool_name, subjectOf(event.parameters))];
      case 'tool_result':
        this.openTools.delete(event.tool_id);
        return toolResult(event.error?.message ?? event.output, event.error !== undefined);
      case 'error':
        if (event.severity === 'error' || /^Loop detected/i.test(event.message)) this.evidence.error = event.message;
        return [...this.endMessage(), ...note(event.message)];
      case 'result':
        this.evidence.result = event;
        if (event.stats) this.meter.countResult(event.stats);
        return [...this.endMessage(), ...note(event.error?.message ?? '')];
    }
  }

  private hearReply(): void {
    Object.assign(this.evidence, { hasReplied: true, error: undefined, retry: undefined });
  }

  private endMessage(): AgentEvent[] {
    const message = this.pieces;
    this.pieces = '';
    if (message.trim()) this.lastWords = message;
    return said(message);
  }
}
