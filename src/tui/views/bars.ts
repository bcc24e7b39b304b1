// The rows above and below every view.
import { dollars } from '../../text/words.ts';
import type { Binding } from '../keymap/binding.ts';
import { bindingsHere, whyDisabled } from '../keymap/dispatch.ts';
import { bold, cut, dim, gap, hanging, joined, type Line, span, spread, tinted, widthOf } from '../screen/text.ts';
import { type Store, type Tone, VIEWS } from '../store/store.ts';
import { dotted } from './parts.ts';

export function headerLine({ overview, view, options }: Store, width: number): Line {
  const tabs = (space: string, named = true) =>
    VIEWS.flatMap((name, index) => {
      const active = span(`${space}${index + 1} ${name}${space}`, { inverse: true, bold: true });
      if (name === view) return space ? [active] : [gap(1), active];
      return [dim(` ${index + 1}`), span(named ? ` ${name}${space}` : space)];
    });
  const sum = (field: 'spentTodayUsd' | 'estimatedTodayUsd') =>
    overview.instances.reduce((total, row) => total + (row[field] ?? 0), 0);
  const spent = dollars(sum('spentTodayUsd'), sum('estimatedTodayUsd'));
  const running = `${overview.tally.running} running`;
  const mode = options.readOnly && 'read-only';
  const facts = (...known: (string | false)[]) => [span(dotted(...(overview.supervisor ? known : []), mode))];
  const choices: [Line, Line][] = [
    [[bold('ccloop '), ...tabs(' ')], facts(running, `${spent} today`)],
    [tabs(' '), facts(running, `${spent} today`)],
    [tabs(''), facts(running, spent)],
    [tabs(''), facts(`${spent} today`)],
    [tabs(''), facts(spent)],
    [tabs(''), facts()],
  ];
  const fitting = choices.find(([left, right]) => widthOf(left) + widthOf(right) < width);
  return spread(...(fitting ?? [tabs(' ', false), facts(running)]), width);
}

export function bannerLines({ link, overview, clock }: Store): Line[] {
  const lines: Line[] = [];
  if (link.lostAt) {
    const age = clock.since(link.lostAt);
    const text = ` The supervisor is away. This is ${age} old; actions are off. Reconnecting… `;
    lines.push([span(text, { inverse: true, colour: 'red' }), span(` ${link.problem ?? ''}`)]);
  } else if (overview.supervisor?.draining) {
    lines.push([tinted('The supervisor is draining: it finishes its runs, starts none, and exits.', 'magenta')]);
  }
  return lines;
}

const MARKS: Record<Tone, Line> = {
  hint: [span('! ', { colour: 'yellow', bold: true })],
  pending: [tinted('… ', 'cyan')],
  done: [span('✓ ', { colour: 'green', bold: true })],
  failed: [span('Failed: ', { colour: 'red', bold: true })],
  kept: [],
};

/** The latest message, or else any trouble and the supervisor's notice. */
export function statusLines(store: Store, width: number): Line[] {
  const { message, overview } = store;
  if (message) return hanging(MARKS[message.tone], message.text, width).slice(0, 3);
  const notice = overview.supervisor?.notice ? [gap(2), tinted(overview.supervisor.notice, 'magenta')] : [];
  return [spread(troubleLine(store, width - widthOf(notice)) ?? digestPointer(store), notice, width)];
}

function digestPointer({ dialog, overview, view }: Store): Line {
  if (dialog || view !== 'Issues' || !overview.hasAllTasks) return [];
  const { 'needs-you': needy, ready } = overview.digest.groups;
  const text = dotted(
    needy.length > 0 && `${needy.length} ${needy.length === 1 ? 'needs' : 'need'} you`,
    ready.length > 0 && `${ready.length} ready to merge`,
  );
  return text ? [span(text), dim(` (press ${VIEWS.indexOf('Digest') + 1})`)] : [];
}

/** Whatever is wrong in a view that is not on the screen. */
function troubleLine({ dialog, overview, view }: Store, width: number): Line | undefined {
  const troubles = [
    ...overview.accounts
      .filter(({ state }) => state === 'parked' || state === 'unreachable')
      .map(({ name, state, reason }) => ({ view: 'Accounts' as const, text: `${name} is ${state}: ${reason ?? ''}` })),
    ...overview.instances
      .filter(({ health, configError }) => health === 'failing' || configError)
      .map(({ name, reason, configError }) => ({
        view: 'Instances' as const,
        text: `${name}: ${configError ?? reason}`,
      })),
  ].filter((trouble) => trouble.view !== view);
  const [first] = troubles;
  if (!first || dialog || view === 'Digest') return undefined;
  const pointer = dim(
    `${troubles.length > 1 ? ` and ${troubles.length - 1} more` : ''} (press ${VIEWS.indexOf(first.view) + 1})`,
  );
  return [...cut([tinted(first.text, 'red')], width - pointer.width), pointer];
}

/** The keys that apply now, as many as fit. The way out is always among them. */
export function footerLine(store: Store, width: number): Line {
  const hints = bindingsHere(store).flatMap((binding) => {
    const hint = typeof binding.hint === 'function' ? binding.hint(store) : binding.hint;
    const line = [span(binding.keys[0] ?? '', { bold: true, colour: 'cyan' }), span(` ${hint}`)];
    return hint && !whyDisabled(store, binding) ? [{ line, essential: isEssential(binding) }] : [];
  });
  const footer = () =>
    joined(
      hints.map(({ line }) => line),
      gap(2),
    );
  while (hints.length > 0 && widthOf(footer()) > width) {
    hints.splice(
      hints.findLastIndex(({ essential }) => !essential),
      1,
    );
  }
  return footer();
}

function isEssential({ keys }: Binding): boolean {
  return ['Esc', 's', '?', 'q'].includes(keys[0] ?? '');
}

/** A row of tabs, moved along if need be so that the active one shows. */
export function tabLine(tabs: Line[], active: number, width: number): Line {
  const drawn = tabs.map((tab, index): Line => {
    const marked = tab.map(({ text, style }) => span(text, { colour: style.colour, bold: true, underline: true }));
    return [gap(1), ...(index === active ? marked : tab), gap(1)];
  });
  let first = 0;
  while (first < active && widthOf(drawn.slice(first, active + 1).flat()) > width - 2) first += 1;
  return [...(first > 0 ? [dim('…')] : []), ...drawn.slice(first).flat().slice(0, -1)];
}
