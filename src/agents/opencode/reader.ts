import * as z from 'zod';
import { type AgentResult, NO_SPEND, type Spend, totalSpend } from '../../workflow/agent-result.ts';
import type { AgentEvent, Exit, Phase, StreamReader } from '../agent.ts';
import { canContinue } from '../end-reason.ts';
import { extended, note, readJsonLine, said, subjectOf, toolCall, toolResult } from '../events.ts';
import type { Estimate } from '../prices.ts';
import { type Evidence, endReasonOf } from './end-reason.ts';

/** In its log: a request begins, or has failed. It waits out `retry-after`, even for hours, and its stream says nothing. */
export const REQUEST =
  /^timestamp=\S+ level=\w+ run=\S+ message=(?:stream|"stream (error)") providerID=\S+ modelID=(\S+) session\.id=(\S+) small=false/;

const text = z.string().catch('');
const count = z.number().nonnegative().catch(0);

const Step = z.object({
  reason: text,
  cost: count,
  /** None of these includes another. */
  tokens: z.object({ input: count, output: count, reasoning: count, cache: z.object({ read: count, write: count }) }),
});

const Tool = z.object({
  tool: text,
  state: z.object({
    input: z.record(z.string(), z.unknown()).catch({}),
    output: text,
    error: z.string().optional(),
    metadata: z.object({ exit: z.number().nullish() }).catch({}),
  }),
});

const Failure = z.object({
  name: text,
  data: z
    .object({ message: text, statusCode: z.number().optional(), isRetryable: z.boolean().optional() })
    .catch({ message: '' }),
});

const sessionID = z.string().optional();
const OpenCodeEvent = z.discriminatedUnion('type', [
  z.object({ sessionID, type: z.literal('step_start') }),
  z.object({ sessionID, type: z.literal('text'), part: z.object({ text }) }),
  z.object({ sessionID, type: z.literal('tool_use'), part: Tool }),
  z.object({ sessionID, type: z.literal('step_finish'), part: Step }),
  z.object({ sessionID, type: z.literal('error'), error: Failure }),
]);

export class OpenCodeReader implements StreamReader {
  private readonly estimate: Estimate;
  private readonly evidence: Evidence;
  private used = NO_SPEND;
  private doing: Phase = 'thinking';
  private hasCalledTool = false;
  /** What it has said in this step, and in the last step that said anything. */
  private words = '';
  private lastWords = '';
  private sessionId?: string;
  private model?: string;

  constructor(isResumed: boolean, estimate: Estimate) {
    this.estimate = estimate;
    this.evidence = { isResumed, hasReplied: false };
  }

  read(line: string): AgentEvent[] {
    const [request, hasFailed, model, session] = REQUEST.exec(line) ?? [];
    if (!request) return readJsonLine(line, OpenCodeEvent, (event) => this.readEvent(event));
    // The first request is the conversation's own. Later ones may be subagents'.
    this.sessionId ??= session;
    this.model ??= model;
    if (this.doing === 'finished') this.doing = 'thinking';
    this.evidence.retry = hasFailed && (/ error\S*="(?:AI_\w+: )?((?:\\.|[^"\\])*)/.exec(line)?.[1] ?? '');
    return hasFailed ? note(`The request failed: ${this.evidence.retry}`) : [];
  }

  session(): string | undefined {
    return this.sessionId;
  }

  phase(): Phase {
    return this.evidence.retry === undefined ? this.doing : 'waiting';
  }

  spend(): Spend {
    return this.used;
  }

  result(exit: Exit): AgentResult {
    const reason = endReasonOf(this.evidence, exit);
    return {
      ...reason,
      text: this.lastWords,
      session: canContinue(reason) ? this.sessionId : undefined,
      model: this.model,
      deniedTools: [],
      spend: this.used,
      // It counts each step by itself. These only tell the next reader that its run is resumed.
      sessionTotals: canContinue(reason) ? this.used : undefined,
    };
  }

  private readEvent(event: z.infer<typeof OpenCodeEvent>): AgentEvent[] {
    this.sessionId = event.sessionID ?? this.sessionId;
    switch (event.type) {
      case 'step_start':
        // It reports a tool call only once that is over.
        this.doing = 'in-tool';
        this.hasCalledTool = false;
        this.words = '';
        Object.assign(this.evidence, { finish: undefined, error: undefined });
        return [];
      case 'text':
        this.evidence.hasReplied = true;
        this.words = extended(this.words, `\n\n${event.part.text}`);
        this.lastWords = this.words.trim() || this.lastWords;
        return said(event.part.text);
      case 'tool_use': {
        const { input, output, error, metadata } = event.part.state;
        this.evidence.hasReplied = true;
        this.hasCalledTool = true;
        const failed = error !== undefined || Boolean(metadata.exit);
        return [...toolCall(event.part.tool, subjectOf(input)), ...toolResult(error ?? output, failed)];
      }
      case 'step_finish':
        this.count(event.part);
        // Some providers say `stop` after a tool call too.
        if (!this.hasCalledTool) this.evidence.finish = event.part.reason;
        this.doing = this.evidence.finish === 'stop' ? 'finished' : 'thinking';
        return [];
      case 'error':
        // The first names the cause.
        this.evidence.error ??= { name: event.error.name, ...event.error.data };
        return note(event.error.data.message || event.error.name);
    }
  }

  /** It reports no cost for a subscription, nor for a model whose price it does not know. */
  private count({ cost, tokens: { input, output, reasoning, cache } }: z.infer<typeof Step>): void {
    const tokens = { inputTokens: input + cache.read + cache.write, outputTokens: output + reasoning };
    const cached = { cacheReadTokens: cache.read, cacheWriteTokens: cache.write };
    const estimatedUsd = cost > 0 ? 0 : this.estimate({ ...tokens, ...cached }, this.model);
    this.used = totalSpend([this.used, { turns: 1, ...tokens, costUsd: cost + estimatedUsd, estimatedUsd }]);
  }
}
