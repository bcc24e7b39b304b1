import { describe, expect, test } from 'vitest';
import { readFollowUps, tickedFollowUps } from '../../src/reports/follow-ups.ts';
import { readReport } from '../../src/reports/report.ts';
import { BROKEN, REPAIRED, SOUND } from './diagram-cases.ts';
import { BAD_REPORTS, GOOD_REPORTS } from './report-cases.ts';

describe('the quality check', () => {
  test.each(Object.entries(GOOD_REPORTS))('accepts: %s', (_, report) => {
    expect(readReport(report).missing).toEqual([]);
    expect(readReport(`\ufeff${report.replaceAll('\n', '\r\n')}`)).toEqual(readReport(report));
  });

  test.each(Object.entries(BAD_REPORTS))('refuses: %s', (_, [report, fault]) => {
    expect(readReport(report).missing.join()).toContain(fault);
  });
});

describe('unwrapping', () => {
  const inner = '## A\n```js\nx\n```\ntext';

  test.each([
    [`\`\`\`markdown\n${inner}\n\`\`\``, inner],
    [`\`\`\`\`MD\n${inner}\n\`\`\`\`\n`, inner],
    [`\`\`\`markdown\n${inner}`, inner],
    [`Here it is:\n\`\`\`markdown\n${inner}\n\`\`\``, `Here it is:\n\n${inner}`],
    [`\`\`\`markdown\n${inner}\n\`\`\`\n<!-- ccloop:follow-ups [] -->`, inner],
  ])('unwraps %j', (text, markdown) => expect(readReport(text).markdown).toBe(markdown));

  test.each([
    '## Template\n```markdown\n# Title\n```',
    '```markdown\n# T\n```\n## More\n```js\nx\n```',
    '```js\nx\n```',
  ])('leaves the example in %j', (text) => expect(readReport(text).markdown).toBe(text));
});

describe('Mermaid', () => {
  const diagram = (body, language = 'mermaid') => `\`\`\`${language}\n${body}\n\`\`\``;

  test.each([
    'flowchart TD\n  A[开始] --> B{通过?}\n  B -->|是| C([完成])\n  B -- no --> D[(db)] & E((x))',
    'graph LR; A-->B; B-.->C; C==>D; D--yes-->E; E --x F; F-->|a|G---H',
    'flowchart LR\n  A["call(x) --> [y]"] -->|"a (b)"| B:::hot\n  classDef hot fill:#f00\n  %% a "note"',
    'flowchart TB\n  subgraph api [The API]\n    direction LR\n    a1 --- a2\n  end\n  a1 <--> b\n  a2 -. later .-> b[/in/]',
    'flowchart TB\n  subgraph Two words\n  A@{ shape: cyl }\n  end',
    'sequenceDiagram\n  用户->>服务: 说 "你好"',
    ...SOUND,
  ])('leaves %j', (body) => expect(readReport(diagram(body)).markdown).toBe(diagram(body)));

  test.each([
    ['支付回调 --> 订单\n订单 --> B', 'n1["支付回调"] --> n2["订单"]\nn2 --> B'],
    ['api-server[API] --> db.main\nstyle api-server fill:#f00', 'n1[API] --> n2["db.main"]\nstyle n1 fill:#f00'],
    ['A --> end', 'A --> n1["end"]'],
    ['A[mail @ann] --> B[write /tmp/a]', 'A["mail @ann"] --> B["write /tmp/a"]'],
    ['n1 --> 库存', 'n1 --> node_1["库存"]'],
    ['A[点击 "支付" 按钮] --> B', 'A["点击 #quot;支付#quot; 按钮"] --> B'],
    ['A["say "hi" twice"]', 'A["say #quot;hi#quot; twice"]'],
    ['A -->|status "paid"| B', 'A -->|"status #quot;paid#quot;"| B'],
    ['A[charge(order)] --> B', 'A["charge(order)"] --> B'],
  ])('fixes %j', (body, fixed) => {
    expect(readReport(diagram(`graph TD\n${body}`)).markdown).toBe(diagram(`graph TD\n${fixed}`));
  });

  test.each(REPAIRED)('repairs %j', (body, fixed) => {
    expect(readReport(diagram(body)).markdown).toBe(diagram(fixed));
    expect(readReport(diagram(fixed)).markdown).toBe(diagram(fixed));
  });

  test.each(BROKEN)('shows %j as code', (body) => {
    expect(readReport(diagram(body)).markdown).toBe(diagram(body, 'text'));
  });

  test.each(['Pay Service --> "Order"', 'A[open --> B'])('shows %j as code', (body) => {
    expect(readReport(diagram(`graph TD\n${body}`)).markdown).toBe(diagram(`graph TD\n${body}`, 'text'));
  });
});

describe('follow-ups', () => {
  const list = '## Suggested follow-up issues\n\n- [ ] 1. Add the index\n- [ ] 2. [test] Cover retries';
  const block = (items) => `\n\n<!-- ccloop:follow-ups ${JSON.stringify(items, null, 1)} -->`;
  const index = { title: 'Add the index', type: 'code', body: 'On event_id.' };
  const retries = { title: 'Cover retries', type: 'test', body: 'Twice.' };
  const full = [index, retries].map(({ type, ...rest }) => ({ ...rest, kind: type }));
  const titlesOnly = full.map((item) => ({ ...item, body: '' }));

  test('come from the block, which is taken out', () => {
    expect(readReport(list + block([index, retries]))).toMatchObject({ markdown: list, followUps: full });
  });

  test.each([
    ['broken JSON', `${list}\n<!-- ccloop:follow-ups [{"title": -->`, titlesOnly],
    ['a block in another order', list + block([retries, index]), full],
    ['a block with an item that nobody sees', list + block([index, { title: 'Hidden' }, retries]), full],
    [
      'numbers before the boxes',
      '### 建议创建的后续 issue：\n1. [ ] Add the index\n2. [ ] 【测试】Cover retries',
      titlesOnly,
    ],
    ['an example in a fence', `\`\`\`\n${list}${block([index])}\n\`\`\``, []],
    ['none', '## Suggested follow-up issues\n1. None.', []],
    ['checkboxes elsewhere', '## Steps\n- [ ] 1. Deploy', []],
  ])('follow the visible list with %s', (_, text, items) => expect(readFollowUps(text)).toEqual(items));

  test('are always shown as unticked, numbered boxes', () => {
    expect(readReport(block([index, retries])).markdown).toBe(list);
    expect(readReport(list.replace('[ ] 1.', '[x]')).markdown).toBe(list);
  });

  test('are ticked only in their own list', () => {
    const ticked = list.replace('[ ] 2', '[X] 2');
    expect(tickedFollowUps(`## Steps\r\n- [x] 1. Read the logs\r\n${ticked}`)).toEqual([2]);
    expect(tickedFollowUps('- [ ] 7. The rest of a split list\n- [x] 8. Its end')).toEqual([8]);
  });
});

test('an arrow in a body ends no block, and sources after the list are no follow-ups', () => {
  const items = [{ title: 'Index it', body: 'A[x] --> B, and the <!-- TODO --> goes' }];
  const list = '## Suggested follow-up issues\n- [ ] 1. Index it\n### Sources\n1. https://example.com';
  const { followUps, markdown } = readReport(`${list}\n<!-- ccloop:follow-ups ${JSON.stringify(items)} -->`);
  expect([followUps, markdown]).toEqual([[{ ...items[0], kind: 'code' }], list]);
});

test('follow-ups may be grouped under headings, where the block names them', () => {
  const list = '## Suggested follow-up issues\n### Now\n1. A\n### Later\n2. B\n**Sources**\n1. https://example.com';
  const { followUps } = readReport(`${list}\n<!-- ccloop:follow-ups [{"title":"A"},{"title":"B"}] -->`);
  expect(followUps.map(({ title }) => title)).toEqual(['A', 'B']);
});

test('a path in a node is quoted, and a slanted node is left', () => {
  const diagram = (nodes) => `\`\`\`mermaid\nflowchart LR\n${nodes}\n\`\`\``;
  expect(readReport(diagram('A[/api/orders] --> B[/in/]')).markdown).toBe(diagram('A["/api/orders"] --> B[/in/]'));
});
