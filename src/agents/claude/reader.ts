import type { AgentResult, Spend, UsageWindows } from '../../workflow/agent-result.ts';
import type { AgentEvent, Exit, Phase, StreamReader } from '../agent.ts';
import { canContinue } from '../end-reason.ts';
import { note, readJsonLine, remember, said, subjectOf, toolCall, toolResult } from '../events.ts';
import type { Estimate } from '../prices.ts';
import { type Evidence, endReasonOf } from './end-reason.ts';
import { finalText } from './final-text.ts';
import { type Block, ClaudeEvent, type Message, type System } from './stream.ts';
import { Meter, windowsAfter } from './usage.ts';

const MOST_FINAL_MESSAGES = 8;

export class ClaudeReader implements StreamReader {
  private readonly meter: Meter;
  private readonly evidence: Evidence;
  private readonly openTools = new Set<string | undefined>();
  private readonly denied = new Set<string>();
  private backgroundTasks = 0;
  private isInTurn = true;
  private lastWords = '';
  /** Whether no tool call has followed `lastWords`. */
  private spokeLast = false;
  /** The messages that ended earlier turns. */
  private readonly finalMessages: string[] = [];
  private cwd?: string;
  private sessionId?: string;
  private model?: string;
  private windows?: UsageWindows;

  constructor(before: Spend | undefined, estimate: Estimate) {
    this.meter = new Meter(before, estimate);
    this.evidence = { isResumed: before !== undefined, hasReplied: false };
  }

  read(line: string): AgentEvent[] {
    return readJsonLine(line, ClaudeEvent, (event) => this.readEvent(event));
  }

  session(): string | undefined {
    return this.sessionId;
  }

  phase(): Phase {
    // After a result it waits for its background tasks, and then takes another turn.
    if (!this.isInTurn) return this.backgroundTasks > 0 ? 'thinking' : 'finished';
    return this.openTools.size > 0 ? 'in-tool' : 'thinking';
  }

  spend(): Spend {
    return this.meter.spend();
  }

  result(exit: Exit): AgentResult {
    const reason = endReasonOf(this.evidence, exit);
    const { result } = this.evidence;
    return {
      ...reason,
      text: finalText([...this.finalMessages, (reason.kind === 'completed' && result?.result) || this.lastWords]),
      session: canContinue(reason) ? (result?.session_id ?? this.sessionId) : undefined,
      model: this.model,
      windows: this.windows,
      deniedTools: [...this.denied],
      spend: this.meter.spend(),
      sessionTotals: canContinue(reason) ? this.meter.sessionTotals() : undefined,
    };
  }

  private readEvent(event: ClaudeEvent): AgentEvent[] {
    switch (event.type) {
      case 'system':
        return this.readSystem(event);
      case 'assistant':
        return this.readReply(event);
      case 'user':
        // Not a tool's result but a new instruction, such as a Stop hook's.
        if (!event.parent_tool_use_id && this.spokeLast && event.message.content.some(({ type }) => type === 'text')) {
          this.keepFinal(this.lastWords);
        }
        return event.message.content.flatMap((block) => this.readToolResult(block));
      case 'rate_limit_event':
        this.evidence.limits = event.rate_limit_info;
        this.windows = windowsAfter(this.windows, event.rate_limit_info);
        return [];
      case 'result':
        this.isInTurn = false;
        this.evidence.result = event;
        this.meter.countResult(event);
        for (const { tool_name } of event.permission_denials) remember(this.denied, tool_name);
        return note(event.errors.join('; '));
    }
  }

  /** The first is most often the answer, and the last ones are the afterthoughts that count. */
  private keepFinal(message: string): void {
    if (this.finalMessages.push(message) > MOST_FINAL_MESSAGES) this.finalMessages.splice(1, 1);
  }

  private readSystem(event: System): AgentEvent[] {
    switch (event.subtype) {
      case 'init':
        this.isInTurn = true;
        this.sessionId = event.session_id;
        this.model = event.model;
        this.cwd = event.cwd;
        return [];
      case 'api_retry':
        this.evidence.retry = event;
        return note(`The request failed (${event.error_status ?? event.error}); retry ${event.attempt}`);
      case 'background_tasks_changed':
        this.backgroundTasks = event.tasks.length;
        return [];
      case 'permission_denied':
        if (event.tool_name) remember(this.denied, event.tool_name);
        return [];
      case 'compact_boundary':
        return note('The conversation was compacted');
      default:
        this.model = event.fallback_model ?? this.model;
        return note(event.content ?? '');
    }
  }

  private readReply(reply: Message): AgentEvent[] {
    const isOwn = !reply.parent_tool_use_id;
    if (isOwn) {
      const { result } = this.evidence;
      if (result?.result && !result.is_error) this.keepFinal(result.result);
      this.isInTurn = true;
      this.evidence.result = undefined;
      this.evidence.errorClass = reply.error;
    }
    this.evidence.retry = undefined;
    if (reply.error) return reply.message.content.flatMap(({ text = '' }) => note(text));

    this.evidence.hasReplied = true;
    this.meter.countReply(reply);
    return reply.message.content.flatMap(({ type, text = '', id, name = 'tool', input = {} }) => {
      if (type === 'tool_use') {
        remember(this.openTools, id);
        if (isOwn) this.spokeLast = false;
        return toolCall(name, this.subjectOf(input));
      }
      if (isOwn && text.trim()) {
        this.lastWords = text;
        this.spokeLast = true;
      }
      return said(text);
    });
  }

  private readToolResult({ type, tool_use_id, content = '', is_error = false }: Block): AgentEvent[] {
    if (type !== 'tool_result') return [];
    this.openTools.delete(tool_use_id);
    const text = typeof content === 'string' ? content : content.map((it) => it.text ?? `[${it.type}]`).join('\n');
    return toolResult(text, is_error);
  }

  private subjectOf(input: Record<string, unknown>): string {
    const subject = subjectOf(input);
    return this.cwd && subject.startsWith(`${this.cwd}/`) ? subject.slice(this.cwd.length + 1) : subject;
  }
}
