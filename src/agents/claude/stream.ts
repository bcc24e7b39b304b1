import * as z from 'zod';

// The stream changes from version to version. A field that cannot be read is dropped, and its event still counts.
const maybe = <T>(schema: z.ZodType<T>) => schema.optional().catch(undefined);
const list = <T>(schema: z.ZodType<T>) => z.array(schema).catch([]);
const text = maybe(z.string());
const count = z.number().nonnegative().catch(0);
const epochSeconds = maybe(z.number().positive().max(1e11));

const Block = z.object({
  type: z.string(),
  text,
  id: text,
  name: text,
  input: maybe(z.record(z.string(), z.unknown())),
  tool_use_id: text,
  content: maybe(z.union([z.string(), z.array(z.object({ type: z.string(), text }))])),
  is_error: maybe(z.boolean()),
});
export type Block = z.infer<typeof Block>;

const Message = z.object({
  type: z.enum(['assistant', 'user']),
  /** Set in a subagent's messages. */
  parent_tool_use_id: text,
  /** The class of an API failure. */
  error: text,
  message: z.object({
    id: text,
    model: text,
    content: list(Block),
    usage: maybe(
      z.object({
        input_tokens: count,
        cache_creation_input_tokens: count,
        cache_read_input_tokens: count,
        output_tokens: count,
      }),
    ),
  }),
});
export type Message = z.infer<typeof Message>;

const System = z.object({
  type: z.literal('system'),
  subtype: z.string(),
  session_id: text,
  model: text,
  cwd: text,
  content: text,
  fallback_model: text,
  tool_name: text,
  tasks: list(z.unknown()),
  attempt: count,
  error: text,
  error_status: maybe(z.number()),
  usage_limit: maybe(z.object({ resets_at: epochSeconds })),
});
export type System = z.infer<typeof System>;

const Window = maybe(z.object({ utilization: z.number(), resetsAt: epochSeconds }));
const Limits = z.object({
  status: text,
  resetsAt: epochSeconds,
  rateLimitType: text,
  utilization: maybe(z.number()),
  isUsingOverage: maybe(z.boolean()),
  unifiedWindows: maybe(z.object({ five_hour: Window, seven_day: Window })),
});
export type Limits = z.infer<typeof Limits>;

const ModelUsage = z.object({
  inputTokens: count,
  cacheReadInputTokens: count,
  cacheCreationInputTokens: count,
  outputTokens: count,
  costUSD: count,
});

const Result = z.object({
  type: z.literal('result'),
  subtype: text,
  is_error: maybe(z.boolean()),
  terminal_reason: text,
  api_error: text,
  api_error_status: maybe(z.number()),
  result: text,
  errors: list(z.string()),
  session_id: text,
  num_turns: count,
  total_cost_usd: count,
  modelUsage: maybe(z.record(z.string(), ModelUsage)),
  model_usage_since_last_result: maybe(z.record(z.string(), ModelUsage)),
  permission_denials: list(z.object({ tool_name: z.string() })),
});
export type Result = z.infer<typeof Result>;

export const ClaudeEvent = z.discriminatedUnion('type', [
  Message,
  System,
  Result,
  z.object({ type: z.literal('rate_limit_event'), rate_limit_info: Limits }),
]);
export type ClaudeEvent = z.infer<typeof ClaudeEvent>;
