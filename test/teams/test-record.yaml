tests:
  - file: action.test.ts
    passed_at: 2027-01-02T18:26:59Z
    blob: "6037b76c309aee1086c4174bf048854b59a4b582"
    cases: 15
  - file: audit.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "c882111331c546c1fb1ae1d9f1a2459a123c0dcd"
    cases: 64
  - file: config-rules.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "e8d31f2c1eaf116bf2106f99415e4ec48bd7b588"
    cases: 22
  - file: merge-rules.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "232916a99f9a568827c026bdf33756756efe335e"
    cases: 16
  - file: merge.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "a9be8f3d23652c61411589c84296518eb95409d3"
    cases: 20
