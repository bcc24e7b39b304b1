import { tail } from '../../text/words.ts';
import { NO_SPEND, type Spend } from '../../workflow/agent-result.ts';
import { type Agent, type Metering, type StreamReader, UNATTENDED, UNMETERED } from '../agent.ts';
import { afterGoodResult, NOT_RUNNABLE, withoutResult } from '../end-reason.ts';
import { said } from '../events.ts';
import { tokensIn } from '../prices.ts';

const LONGEST_ANSWER = 1_000_000;

/**
 * Any program that takes the prompt on stdin and prints its final text on stdout. It may well be a wrapper around
 * `wrapped`, so it shares that agent's accounts, login folder and needs.
 */
export function plainCommand(wrapped: Agent): Agent {
  return {
    kind: 'command',
    isProgram: () => false,
    invocation: (request) => ({
      argv: [...request.command, ...request.extraArgs],
      env: {
        ...UNATTENDED,
        ...(request.model && { AGENT_MODEL: request.model }),
        ...(request.effort && { AGENT_EFFORT: request.effort }),
      },
    }),
    interactive: undefined,
    reader: (_, metering = UNMETERED) => reader(metering),
    prices: wrapped.prices,
    reportsTokens: false,
    sessionFiles: undefined,
    needs: wrapped.needs,
    provider: undefined,
    login: { ...wrapped.login, check: undefined },
    takesLease: wrapped.takesLease,
    accountPrefix: wrapped.accountPrefix,
  };
}

function reader({ estimate, promptBytes }: Metering): StreamReader {
  let answer = '';
  let printedBytes = 0;
  const spend = (): Spend => {
    const tokens = { inputTokens: tokensIn(promptBytes), outputTokens: tokensIn(printedBytes) };
    const costUsd = estimate(tokens);
    return { turns: 0, ...tokens, costUsd, estimatedUsd: costUsd };
  };
  return {
    read(line) {
      printedBytes += Buffer.byteLength(line);
      answer += `${line}\n`;
      if (answer.length > 2 * LONGEST_ANSWER) answer = tail(answer, LONGEST_ANSWER);
      return said(line);
    },
    session: () => undefined,
    // Such a program may well print nothing until it is done.
    phase: () => 'in-tool',
    spend,
    result: (exit) => ({
      ...(exit.code === 0 && !exit.cutoff ? afterGoodResult(exit) : withoutResult(exit)),
      text: tail(answer.trim(), LONGEST_ANSWER),
      deniedTools: [],
      spend: exit.isMute && NOT_RUNNABLE.includes(exit.code ?? 0) ? NO_SPEND : spend(),
    }),
  };
}
