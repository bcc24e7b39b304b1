import * as z from 'zod';
import type { AgentResult, SessionTotals, Spend } from '../../workflow/agent-result.ts';
import type { AgentEvent, Exit, Phase, StreamReader } from '../agent.ts';
import { canContinue } from '../end-reason.ts';
import { note, readJsonLine, remember, said, toolCall, toolResult } from '../events.ts';
import type { Estimate } from '../prices.ts';
import { type Evidence, endReasonOf } from './end-reason.ts';
import { Meter, Usage } from './usage.ts';

const text = z.string().catch('');

const Item = z.object({
  id: text,
  type: z.string(),
  text,
  message: text,
  command: text,
  aggregated_output: text,
  exit_code: z.number().catch(0),
  status: text,
  changes: z.array(z.object({ path: text })).catch([]),
  server: text,
  tool: text,
  query: text,
});
type Item = z.infer<typeof Item>;

const CodexEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: z.string() }),
  z.object({ type: z.enum(['item.started', 'item.completed']), item: Item }),
  z.object({ type: z.literal('error'), message: text }),
  z.object({ type: z.literal('turn.completed'), usage: Usage.optional().catch(undefined) }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: text }).catch({ message: '' }) }),
]);

export class CodexReader implements StreamReader {
  private readonly meter: Meter;
  private readonly evidence: Evidence;
  private readonly openTools = new Set<string>();
  private toolCalls = 0;
  private lastWords = '';
  private sessionId?: string;

  constructor(before: SessionTotals | undefined, estimate: Estimate) {
    this.meter = new Meter(before, estimate);
    this.evidence = { isResumed: before !== undefined, hasReplied: false };
  }

  read(line: string): AgentEvent[] {
    return readJsonLine(line, CodexEvent, (event) => this.readEvent(event));
  }

  sessionFile(): { session: string; read(line: string): void } | undefined {
    return this.sessionId ? { session: this.sessionId, read: (line) => this.meter.readSessionLine(line) } : undefined;
  }

  spend(): Spend {
    return this.meter.spend(this.toolCalls + (this.evidence.turn === 'completed' ? 1 : 0));
  }

  session(): string | undefined {
    return this.sessionId;
  }

  phase(): Phase {
    if (this.evidence.turn) return 'finished';
    return this.openTools.size > 0 ? 'in-tool' : 'thinking';
  }

  result(exit: Exit): AgentResult {
    const reason = endReasonOf(this.evidence, exit);
    return {
      ...reason,
      text: this.lastWords,
      session: canContinue(reason) ? this.sessionId : undefined,
      deniedTools: [],
      spend: this.spend(),
      sessionTotals: canContinue(reason) ? this.meter.sessionTotals : undefined,
    };
  }

  private readEvent(event: z.infer<typeof CodexEvent>): AgentEvent[] {
    switch (event.type) {
      case 'thread.started':
        this.sessionId = event.thread_id;
        return [];
      case 'item.started':
      case 'item.completed':
        return this.readItem(event.item, event.type === 'item.completed');
      case 'error':
        this.evidence.error = event.message;
        return note(event.message);
      case 'turn.completed':
        this.evidence.turn = 'completed';
        if (event.usage) this.meter.count(event.usage);
        return [];
      case 'turn.failed':
        this.evidence.turn = 'failed';
        this.evidence.error = event.error.message || this.evidence.error;
        return [];
    }
  }

  private readItem(item: Item, isDone: boolean): AgentEvent[] {
    if (item.type === 'error') return note(item.message);
    this.evidence.hasReplied = true;
    if (!this.evidence.turn) this.evidence.error = undefined;
    if (item.type === 'agent_message' && isDone) {
      if (item.text.trim()) this.lastWords = item.text;
      return said(item.text);
    }
    const call = callOf(item);
    if (!call) return [];
    const isNew = !this.openTools.has(item.id);
    if (isNew) this.toolCalls++;
    if (isDone) this.openTools.delete(item.id);
    else remember(this.openTools, item.id);
    const failed = item.exit_code !== 0 || item.status === 'failed' || item.status === 'declined';
    return [...(isNew ? call : []), ...(isDone ? toolResult(item.aggregated_output, failed) : [])];
  }
}

function callOf(item: Item): AgentEvent[] | undefined {
  switch (item.type) {
    case 'command_execution':
      return toolCall('Shell', item.command.replace(/^\S*sh -l?c (['"]?)(.*)\1$/s, '$2'));
    case 'file_change':
      return toolCall('Edit', item.changes.map(({ path }) => path).join(', '));
    case 'mcp_tool_call':
      return toolCall(item.server, item.tool);
    case 'collab_tool_call':
      return toolCall('Subagent', item.tool);
    case 'web_search':
      return toolCall('WebSearch', item.query);
    default:
      return undefined;
  }
}
