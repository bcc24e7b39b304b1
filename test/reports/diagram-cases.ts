// Each case was tried on Mermaid's own parser: the first of a pair and BROKEN fail or lose text, and the rest are read.

export const SOUND = [
  'sequenceDiagram\n  autonumber\n  actor U as The user\n  participant api-gw\n  U->>+api-gw: GET /a?b=1 (x)\n  alt ok\n    api-gw-->>U: 200: {"a": 1}\n  else no\n    api-gw--xU: 500\n  end\n  api-gw-->>-U: bye\n  Note over U,api-gw: a #59; b',
  'sequenceDiagram\n  box Ours\n  participant A\n  end\n  par one\n  A-)B: x\n  and two\n  loop hourly\n  A->>Pay Service: y\n  end\n  end\n  activate A\n  deactivate A',
  '---\ntitle: Orders\n---\n%% a comment\nstateDiagram-v2\n  direction LR\n  [*] --> 待支付\n  待支付 --> Paid : pay "now" (card)\n  state "On its way" as Sent\n  state Paid {\n    [*] --> a\n    --\n    [*] --> b\n  }\n  state c <<choice>>\n  note right of Paid\n    Why so: a -> b\n  end note\n  Sent: by post\n  classDef hot fill:#f00\n  class Sent hot',
  'classDiagram\n  class Order~T~ {\n    <<entity>>\n    +id: string\n    +pay(card) bool\n  }\n  Order "1" *-- "many" Line : has\n  Base <|-- Order\n  Order ..> Mail\n  Line : +int count\n  note for Order "Ours"',
  'erDiagram\n  USER ||--o{ LINE-ITEM : places\n  USER }|..|{ 地址 : "lives at"\n  USER {\n    int id PK\n    varchar(20) name UK "shown"\n  }',
  'pie title Time\n  "Tests" : 70.5\n  "Build": 29',
  'gantt\n  title Plan\n  dateFormat YYYY-MM-DD\n  section One\n  Design :done, a1, 2026-01-01, 3d\n  Build :after a1, 5d',
  'journey\n  title Buy\n  section Shop\n  Find it: 5: Me, You',
  'timeline\n  title Outage\n  2025 : Began : Grew\n       : Ended',
  'mindmap\n  root((Cache))\n    Keys\n      a[Tenant]\n    Size',
  'gitGraph\n  commit\n  branch fix/a\n  commit id: "b"\n  checkout main\n  merge fix/a tag: "v1"',
];

export const REPAIRED = [
  ['sequenceDiagram\n  A->>B: send "x"; retry', 'sequenceDiagram\n  A->>B: send "x"#59; retry'],
  [
    'sequenceDiagram\nloop a; b\nNote over A: see #12 &lt; 3\nend',
    'sequenceDiagram\nloop a#59; b\nNote over A: see #35;12 #lt; 3\nend',
  ],
  ['stateDiagram-v2\n  a --> "b"', 'stateDiagram-v2\n  a --> b'],
  [
    'stateDiagram-v2\n  a -> "In review": at 12:30; or so\n  "In review" --> ai-done',
    'stateDiagram-v2\n  state "In review" as s1\n  a --> s1: at 12#58;30#59; or so\n  state "ai-done" as s2\n  s1 --> s2',
  ],
  ['classDiagram\n  A --> B : calls; waits', 'classDiagram\n  A --> B : calls#59; waits'],
  ['erDiagram\n  A ||--o{ B : has (many)\n  B ||--|| C', 'erDiagram\n  A ||--o{ B : "has (many)"\n  B ||--|| C : ""'],
  ['pie\n  Tests : 70%', 'pie\n  "Tests" : 70'],
  ['timeline\n  14:23 : Alert', 'timeline\n  14#58;23 : Alert'],
];

export const BROKEN = [
  '',
  'A --> B',
  'sequence\n  A->>B: x',
  'sequenceDiagram\n  A->>B',
  'sequenceDiagram\n  alt x\n  A->>B: y',
  'sequenceDiagram\n  loop x\n  else y\n  end',
  'sequenceDiagram\n  A->>B: x\n  B-->>-A: y',
  'sequenceDiagram\n  A->>Loop: x',
  'stateDiagram-v2\n  state A {\n  a --> b',
  'classDiagram\n  class A {\n  +f(): { a: 1 }\n  }',
  'classDiagram\n  A -> B',
  'erDiagram\n  A --> B : has',
  'erDiagram\n  A {\n  id\n  }',
  'pie\n  "a" : many',
  'gantt\n  Design',
  'timeline\n  : Ended',
  'classDiagram',
  'flowchart LR\n  A{x] --> B',
  'flowchart LR\n  A\n  style A fill:rgb(1,2,3)',
  'mindmap\n  One\n  Two',
  'mindmap\n  root\n    call(x) twice',
  'gitGraph\n  commit\n  checkout nowhere',
  'flowchart LR\n  subgraph a\n  A --> B',
  'flowchart LR\n  A -->',
];
