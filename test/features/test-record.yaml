tests:
  - file: bad-input.test.ts
    passed_at: 2027-01-04T10:12:10Z
    blob: "14a1a4e1f58eb9fbe59cff40593d795575b1e27d"
    cases: 30
  - file: browser.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "9e26a1dc59fbda8c726b4f2092c045662dbfd115"
    cases: 31
  - file: dialects.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "222e2120000a257712f1368eaba041ded8b13827"
    cases: 25
  - file: example.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "63b014e85037f927d478a84f6cbb09c1c795a23b"
    cases: 1
  - file: init-and-next.test.ts
    passed_at: 2027-01-02T18:26:59Z
    blob: "0b0e2f12dd88db54181f938f2ecda60cb29ac3eb"
    cases: 33
  - file: linked-checks.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "e66050f31819aca0cb4c905e57e6cb2c4f587d68"
    cases: 2
  - file: long-lists.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "f57bdff5e38c3ed46c08bed7a21930b4b22ee164"
    cases: 4
  - file: rules.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "2bb877b13de79a1100ec24e84c6f44f508f09398"
    cases: 53
  - file: screenshots.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "278c68701b42a6c62720411dd6b2b2b4215d92c8"
    cases: 26
  - file: verify.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "fa6635708c869141e8b8d56cd412524d216ae76b"
    cases: 26
